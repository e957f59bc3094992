#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// The custom resources whose operator seems to be in the plan too. Such a resource may have a
/// finalizer that only its operator removes, so it has to go first.
[[nodiscard]] std::vector<const Step*> operated_resources(const Plan& plan);

}  // namespace hookfilter
