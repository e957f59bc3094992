#pragma once

#include <span>
#include <string>
#include <vector>

#include "manifest/pieces.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// A warning for each Secret of `plan` that has another value in `previous`, the files of the last
/// output. `helm template` cannot look up a password, so it often makes a new one at each render.
/// `ns` is the namespace of objects that name none, or empty if that is unknown.
[[nodiscard]] std::vector<std::string> secret_drift(std::span<const InputFile> previous,
                                                    const Plan& plan, const std::string& ns);

}  // namespace hookfilter
