#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace hookfilter {

/// `bytes` in zlib's format.
[[nodiscard]] std::string compressed(std::string_view bytes);

/// The reverse; nullopt unless `bytes` are whole and stand for exactly `size` bytes.
[[nodiscard]] std::optional<std::string> uncompressed(std::string_view bytes, std::size_t size);

}  // namespace hookfilter
