#pragma once

#include "output/layout.hpp"

namespace hookfilter::apply {

[[nodiscard]] TargetEntry entry();

}  // namespace hookfilter::apply
