#pragma once

#include "release/lease.hpp"
#include "release/revision.hpp"
#include "release/sweep.hpp"
#include "run/actions.hpp"

namespace hookfilter {

struct DeployOptions {
  WorkloadWait wait = WorkloadWait::never;
  bool prechecks = true;
  bool prunes = true;
};

/// One install, upgrade or rollback of a release that has a record.
///
/// The record lists an object before it is applied and until it is gone, so a run can be killed at
/// any moment.
class Deploy {
 public:
  /// `deletion` is the plan of a delete from the same render. `lease` has read the record. Throws a
  /// Failure if the release would not fit in it.
  Deploy(const Plan& plan, const Survey& survey, const Plan& deletion, Lease& lease,
         DeployOptions options);

  /// What is to become of the objects that the render has dropped.
  [[nodiscard]] Sweep dropped(Session& session) const;

  /// Returns what became of the dropped objects.
  Sweep run(Session& session);

 private:
  const Plan& plan_;
  const Survey& survey_;
  Lease& lease_;
  DeployOptions options_;
  Revision revision_;
  Roster dropped_;
  Packed ahead_;    ///< The contents until the render is in place.
  Packed applied_;  ///< The contents from then until the pruning is over.
};

}  // namespace hookfilter
