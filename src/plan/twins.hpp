#pragma once

#include "plan/consumer.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// Leaves each identity at its earliest step, and records the merges. The plan must be arranged,
/// and needs arranging again afterwards.
///
/// An ordinary object's content beats a hook's. Otherwise it is the content that would be in the
/// cluster after that phase: the last. A consumer that takes twins gets a hook once per phase.
void merge_twins(Plan& plan, const Consumer& consumer);

/// Takes the hooks of `other`, a plan for another event, into `plan.deferred`.
void defer(Plan& plan, Plan other, const Consumer& consumer);

}  // namespace hookfilter
