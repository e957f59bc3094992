#pragma once

#include "plan/plan.hpp"
#include "plan/target.hpp"

namespace hookfilter {

/// Leaves one step for each identity, and records the merges. The plan must be arranged, and needs
/// arranging again afterwards. A target that gets each phase on its own gets a hook in each.
///
/// The step has the earliest place. An ordinary object's content beats a hook's, and otherwise the
/// last of that phase wins. The exception is a post hook that Helm leaves in place of an ordinary
/// object: its content wins, and it stays after main if nothing can need the object before then.
void merge_twins(Plan& plan);

/// Takes the hooks of `other`, a plan for another event, into `plan.deferred`.
void defer(Plan& plan, Plan other);

}  // namespace hookfilter
