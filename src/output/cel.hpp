#pragma once

#include <string>
#include <string_view>

#include "plan/step.hpp"

// Conditions in CEL, for Flux and cluster-stack-operator. They come from the rows in kinds/, as
// those of `apply` do. `object` is the variable for the live object; if that is empty, its
// top-level fields are variables themselves. A missing field is an error, so each is guarded.
namespace hookfilter::cel {

/// That the object of `step` is ready or complete. Empty if it is so at once.
[[nodiscard]] std::string is_done(const Step& step, std::string_view object);

/// That it never will be. Empty if nothing shows that.
[[nodiscard]] std::string has_failed(const Step& step, std::string_view object);

}  // namespace hookfilter::cel
