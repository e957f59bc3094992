#pragma once

#include "plan/plan.hpp"

namespace hookfilter {

/// Schedules the plan's graph: gives each step its phase, wave and cause, and sorts the steps.
///
/// Waves count away from main, and keep the numbers that an earlier run wrote where those fit.
/// The order within a wave depends only on what the output says, so a later run can restore it.
void arrange(Plan& plan);

}  // namespace hookfilter
