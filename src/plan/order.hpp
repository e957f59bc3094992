#pragma once

#include "plan/plan.hpp"

namespace hookfilter {

/// Sorts the steps by their places and numbers the waves.
///
/// In a hook phase a new wave starts at each change of weight and after each task. The order
/// within such a wave depends only on what the output says, so a later run can restore it. If an
/// earlier run numbered every step outside main, its numbers stand.
void arrange(Plan& plan);

}  // namespace hookfilter
