#pragma once

#include <vector>

#include "plan/verify.hpp"

namespace hookfilter {

/// Every finding about order. `before` is the verdict on Helm's order, and `after` that on `plan`.
///
/// What is unmet before and met after is repaired, unless its user is still stuck. What is unmet
/// after is a warning. Throws an Error if `--move` and `--needs` contradict each other.
[[nodiscard]] std::vector<Finding> order_findings(const Plan& plan, const Verdict& before,
                                                  const Verdict& after);

}  // namespace hookfilter
