#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// The finding for an install-only task under a target that syncs, with no repair yet.
[[nodiscard]] Finding repeated_task(bool looks_safe);

/// The fixes for an install-only task that may run again.
[[nodiscard]] std::vector<std::string> ways_to_run_once(const Item& task);

[[nodiscard]] bool is_for_install_only(const Step& step);

/// The install-only tasks that an ordinary workload waits to see, and that an upgrade keeps.
[[nodiscard]] std::unordered_set<const Item*> watched_install_tasks(const Inventory& inventory);

/// The tasks that only check something, or do what another task does at every upgrade anyway.
[[nodiscard]] std::unordered_set<const Item*> safe_to_repeat(const Plan& plan);

}  // namespace hookfilter
