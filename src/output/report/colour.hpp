#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace hookfilter {

/// Each value is the terminal's code.
enum class Colour : std::uint8_t { bold = 1, red = 31, green = 32, yellow = 33, cyan = 36 };

/// Colours text, or leaves it as it is for all but a terminal.
struct Palette {
  bool is_on = false;

  [[nodiscard]] std::string operator()(Colour colour, std::string_view text) const {
    return is_on ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text)
                 : std::string(text);
  }
};

}  // namespace hookfilter
