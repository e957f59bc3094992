#pragma once

#include <span>

#include "output/report/preview.hpp"
#include "run/actions.hpp"
#include "run/live_objects.hpp"

namespace hookfilter {

/// What `actions` would do to the objects that last, by the server's dry run, and which tasks they
/// would run. Hooks that each run makes anew are no change. `survey` must have every live object.
[[nodiscard]] Preview diff_with_live(std::span<const Action> actions, const Survey& survey,
                                     LiveObjects& cluster);

}  // namespace hookfilter
