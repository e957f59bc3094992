#pragma once

#include <functional>

#include "rules/outcome.hpp"

namespace hookfilter {

/// For an upgrade or a rollback, takes the durable hooks that the event left out, and that `wanted`
/// accepts, back into the plan.
void carry_over(const Plan& plan, Outcome& outcome, const std::function<bool(const Item&)>& wanted);

/// Makes each durable hook last, except those that `stays_hook` accepts.
void keep_durable(const Plan& plan, Outcome& outcome,
                  const std::function<bool(const Item&)>& stays_hook);

/// Whether applying it a second time may replace a random value that is in use.
[[nodiscard]] bool is_install_only_secret(const Item& item);

[[nodiscard]] constexpr bool follows_install(Event event) {
  return event == Event::upgrade || event == Event::rollback;
}

/// Whether it is such a Secret, and has values that a later render could change.
[[nodiscard]] bool may_rotate(const Item& item);

}  // namespace hookfilter
