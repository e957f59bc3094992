#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "layout/writer.hpp"
#include "manifest/pieces.hpp"

// `helm template` cannot look up a password, so it often makes a new one at each render. In both
// functions, `ns` is the namespace of objects that name none, or empty if that is unknown.
namespace hookfilter {

/// A warning for each Secret among `outputs` that has another value in the `previous` output.
[[nodiscard]] std::vector<std::string> secret_drift(InputFile previous,
                                                    std::span<const Output> outputs,
                                                    std::string_view ns);

/// A warning for each Secret to which `update` would give another value than the directory has.
[[nodiscard]] std::vector<std::string> secret_drift(const Directory& directory,
                                                    const Update& update, std::string_view ns);

}  // namespace hookfilter
