#pragma once

#include "plan/consumer.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// The objects that `event` takes, each in every phase that it lists, and the reasons why the
/// others are left out. The steps are not yet in order.
[[nodiscard]] Plan select(const Inventory& inventory, Event event, const Consumer& consumer);

}  // namespace hookfilter
