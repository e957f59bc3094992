#pragma once

#include <span>

#include "run/actions.hpp"
#include "run/session.hpp"

namespace hookfilter {

/// Carries out `actions` in order. Throws a Failure if it does not get to the end. If a wait has
/// failed, it first cleans up after the hooks that had succeeded, as Helm does.
void run_actions(std::span<const Action> actions, Session& session);

}  // namespace hookfilter
