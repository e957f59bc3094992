#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace hookfilter {

struct DiffLine {
  enum class Side : std::uint8_t { both, before, after };

  Side side = Side::both;
  std::string_view text;
};

/// All lines of two texts in one list, in which those that they share stand once.
[[nodiscard]] std::vector<DiffLine> diff_lines(std::span<const std::string_view> before,
                                               std::span<const std::string_view> after);

}  // namespace hookfilter
