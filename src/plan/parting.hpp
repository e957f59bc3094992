#pragma once

#include "plan/requirements.hpp"

namespace hookfilter {

/// For a target that reports a failure late. A workload that waits for something of its own wave
/// would never settle if that failed, so it gets the next wave, with all that depends on it. The
/// rest of the wave stays, since the task may call it. The plan must be solved.
void part_waiters(Plan& plan, const Requirements& requirements);

}  // namespace hookfilter
