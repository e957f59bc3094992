#pragma once

#include "output/layout.hpp"

namespace hookfilter::helm {

[[nodiscard]] TargetEntry entry();

extern const Layout kLayout;

/// Adds the checks that only Helm has, and omits those for tools that flatten hooks.
void add_checks(Target& target);

[[nodiscard]] std::vector<Output> express(const Plan& plan, const TargetOptions& options);

[[nodiscard]] inline bool has_left_post(const Step& step) {
  return step.home == Phase::post && step.phase == Phase::pre;
}

/// The weight that a hook has in the output.
[[nodiscard]] std::int64_t weight_of(const Step& step);

/// The bundles in which a hook stays a hook, once `step` has made it run with main.
[[nodiscard]] std::vector<Bundle> remaining_bundles(const Step& step);

/// Whether `item` may hold data, and Helm would delete it if the output had it as a hook. Helm
/// deletes a hook by its policy, and an ordinary object once an upgrade no longer has it as one.
[[nodiscard]] bool loses_data_as_hook(const Item& item);

}  // namespace hookfilter::helm
