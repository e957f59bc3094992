#pragma once

#include <string_view>
#include <unordered_set>

#include "plan/plan.hpp"

namespace hookfilter {

constexpr std::string_view kRunsAgain =
    "is meant for the install only, but a later sync runs it again";

[[nodiscard]] bool is_for_install_only(const Step& step);

/// The install-only tasks that an ordinary workload waits to see, and that an upgrade keeps.
[[nodiscard]] std::unordered_set<const Item*> watched_install_tasks(const Inventory& inventory);

/// The tasks that only check something, or do what another task does at every upgrade anyway.
[[nodiscard]] std::unordered_set<const Item*> safe_to_repeat(const Plan& plan);

}  // namespace hookfilter
