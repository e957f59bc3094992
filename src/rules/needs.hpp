#pragma once

#include "rules/outcome.hpp"

// The orders that `--needs` and `hookfilter/needs` ask for. No switch turns these off.
namespace hookfilter {

/// Brings what a step needs ahead of it, unless the step can come later instead. Throws an Error
/// if `--move` has put the two the other way round.
[[nodiscard]] Outcome bring_needed_ahead(const Plan& plan);

/// Moves the remaining steps to after what they need.
[[nodiscard]] Outcome postpone_the_needy(const Plan& plan);

}  // namespace hookfilter
