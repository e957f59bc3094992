#pragma once

#include "plan/requirements.hpp"

namespace hookfilter {

/// Starts from Helm's order, and changes as little of it as meets the requirements.
///
/// A step that comes too late for its user moves ahead, and so does all that it needs, unless some
/// of that cannot move. An ordinary object goes later instead where that moves less. Steps that
/// wait for each other share a wave. What it leaves unmet is for verify() to find.
void solve(Plan& plan, const Requirements& requirements);

}  // namespace hookfilter
