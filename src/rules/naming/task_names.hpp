#pragma once

#include <string>
#include <utility>
#include <vector>

#include "rules/outcome.hpp"
namespace hookfilter {

/// Whether `step` is a task that has to run again, and that `target` runs again safely only under
/// a new name. The answer is the same in the plans of the install and of the upgrade.
[[nodiscard]] bool is_named_per_release(const Step& step, const Target& target);

/// The tasks among `tasks` that would have to keep their names, each with a clause that says why.
[[nodiscard]] std::vector<std::pair<const Step*, std::string>> unrenamable(
    const Plan& plan, std::vector<const Step*> tasks, Outcome& outcome);

}  // namespace hookfilter
