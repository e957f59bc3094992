#pragma once

#include <span>
#include <string>
#include <string_view>

#include "kinds/custom.hpp"
#include "plan/step.hpp"

// Conditions in CEL, for Flux and cluster-stack-operator. A missing field is an error there, so
// each is guarded.
namespace hookfilter::cel {

/// That an object shows one of `signs`. `object` is its variable; if that is empty, its top-level
/// fields are variables themselves.
[[nodiscard]] std::string shows_any(std::span<const Sign> signs, std::string_view object);

/// That the object of `step` is ready or complete. Empty if it is so at once.
[[nodiscard]] std::string is_done(const Step& step, std::string_view object);

}  // namespace hookfilter::cel
