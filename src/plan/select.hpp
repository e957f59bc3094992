#pragma once

#include "plan/plan.hpp"
#include "plan/target.hpp"

namespace hookfilter {

/// The objects that `event` takes, each in every phase that it lists, and the reasons why the
/// others are left out. The steps are not yet in order.
[[nodiscard]] Plan select(const Inventory& inventory, Event event, const Target& target);

}  // namespace hookfilter
