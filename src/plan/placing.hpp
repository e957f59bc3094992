#pragma once

#include <vector>

#include "plan/requirements.hpp"
#include "plan/stages.hpp"

namespace hookfilter {

/// The last part of solve(): turns the slot of each step into its wave, and records on the steps
/// what targets and reports need to know of the requirements.
void place_steps(Plan& plan, const Requirements& requirements, const Stages& stages,
                 std::vector<Slot> slots);

}  // namespace hookfilter
