#pragma once

#include "run/actions.hpp"
#include "run/release/lease.hpp"
#include "run/release/pruning.hpp"
#include "run/release/revision.hpp"
#include "run/release/sweep.hpp"

namespace hookfilter {

struct DeployOptions {
  WorkloadWait wait = WorkloadWait::never;
  bool prechecks = true;
  bool prunes = true;
  std::span<const CustomKind> kinds;  ///< The user's rows.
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
  Sweep outlook_;
  std::string refusal_;
  Packed ahead_;  ///< The contents until the render is in place.
};

}  // namespace hookfilter
