#pragma once

#include <span>

#include "output/report/preview.hpp"
#include "run/actions.hpp"
#include "run/live_objects.hpp"

namespace hookfilter {

/// Whether a task differs from its last run; nullopt if only its live object can tell.
using TaskHistory = std::function<std::optional<bool>(const Step&)>;

/// What `actions` would do to the objects that last, by the server's dry run, and which tasks they
/// would run. Support that each run makes anew is no change. `survey` must have every live object.
[[nodiscard]] Preview diff_with_live(std::span<const Action> actions, const Survey& survey,
                                     const TaskHistory& history, LiveObjects& cluster);

}  // namespace hookfilter
