#pragma once

#include "output/layout.hpp"

namespace hookfilter::plain {

[[nodiscard]] TargetEntry entry();

/// Order, our own annotations, and no hooks.
[[nodiscard]] std::vector<Output> express(const Plan& plan, const TargetOptions& options);

}  // namespace hookfilter::plain
