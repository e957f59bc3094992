#pragma once

#include <string_view>

#include "kinds/custom.hpp"

namespace hookfilter {

/// Reads one entry of `kinds`, a YAML mapping. Throws an Error.
[[nodiscard]] CustomKind parse_kind_row(std::string_view text);

}  // namespace hookfilter
