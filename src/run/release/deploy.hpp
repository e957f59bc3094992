#pragma once

#include "run/actions.hpp"
#include "run/release/lease.hpp"
#include "run/release/pruning.hpp"
#include "run/release/revision.hpp"
#include "run/release/sweep.hpp"
#include "run/server_dry_run.hpp"

namespace hookfilter {

struct DeployOptions {
  WorkloadWait wait = WorkloadWait::never;
  bool prechecks = true;
  bool prunes = true;
  std::span<const CustomKind> kinds;  ///< The user's rows.
  ChartId chart;
  bool is_whole_render = false;  ///< We have run Helm ourselves, so none of its output is lost.
};

/// One install, upgrade or rollback of a release that has a record.
///
/// The record lists an object before it is applied and until it is gone, so a run can be killed at
/// any moment.
class Deploy {
 public:
  /// `deletion` is the plan of a delete from the same render. `lease` has read the record. This
  /// reads the cluster, and throws a Failure if the release would not fit in its record.
  Deploy(const Plan& plan, const Survey& survey, const Plan& deletion, Lease& lease,
         Session& session, DeployOptions options);

  /// What is to become of the objects that the render has dropped.
  [[nodiscard]] const Sweep& outlook() const { return outlook_; }
  /// Why the render looks wrong; empty if it does not.
  [[nodiscard]] const std::string& refusal() const { return refusal_; }

  /// Whether a task differs from the one of the last finished run, if the record can tell.
  [[nodiscard]] std::optional<bool> has_changed(const Step& task) const;

  /// Throws Stopped if the server's dry run shows that the run would fail. `run` starts with this.
  void precheck() const;
  /// Returns what became of the dropped objects.
  Sweep run();

 private:
  /// Looks at the cluster as it is now, and updates the outlook.
  void review_dropped();

  const Plan& plan_;
  const Survey& survey_;
  Lease& lease_;
  Session& session_;
  DeployOptions options_;
  std::vector<Member> recorded_;
  Revision revision_;
  Roster members_;  ///< The rendered ones, and then the dropped ones.
  std::vector<Action> actions_;
  ServerDryRun dry_run_;
  Sweep outlook_;
  std::string refusal_;
  Packed ahead_;  ///< The contents until the render is in place.
};

}  // namespace hookfilter
