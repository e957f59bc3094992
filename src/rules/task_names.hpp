#pragma once

#include "plan/plan.hpp"

namespace hookfilter {

/// Whether `step` is a task that has to run again, and that `consumer` runs again safely only under
/// a new name. The answer is the same in the plans of the install and of the upgrade.
[[nodiscard]] bool is_named_per_release(const Step& step, const Behaviour& consumer);

}  // namespace hookfilter
