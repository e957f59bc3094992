#pragma once

#include <span>
#include <string_view>

#include "run/actions.hpp"
#include "run/session.hpp"
#include "run/stopped.hpp"

namespace hookfilter {

/// Carries out `actions` in order. Throws Stopped if it does not get to the end. If a wait has
/// failed, it first cleans up after the hooks that had succeeded, as Helm does.
void run_actions(std::span<const Action> actions, Session& session);

/// Creates the namespace `ns` if the survey found none, from the plan's manifest if there is one.
void provide_namespace(const Plan& plan, const Survey& survey, std::string_view ns,
                       Session& session);

}  // namespace hookfilter
