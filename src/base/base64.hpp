#pragma once

#include <string>
#include <string_view>

namespace hookfilter {

[[nodiscard]] std::string to_base64(std::string_view bytes);

/// Skips padding, and the line breaks that the API server allows.
[[nodiscard]] std::string from_base64(std::string_view text);

}  // namespace hookfilter
