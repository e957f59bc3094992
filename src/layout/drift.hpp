#pragma once

#include <string>
#include <vector>

#include "layout/writer.hpp"

namespace hookfilter {

/// A warning for each Secret to which `update` would give another value than the directory has.
/// `helm template` cannot look up a password, so it often makes a new one at each render.
[[nodiscard]] std::vector<std::string> secret_drift(const Directory& directory,
                                                    const Update& update);

}  // namespace hookfilter
