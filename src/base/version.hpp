#pragma once

#include <string_view>

namespace hookfilter {

/// The build reads it from here; a test holds the two plugin.yaml files to it.
constexpr std::string_view kVersion = "0.2.0";

}  // namespace hookfilter
