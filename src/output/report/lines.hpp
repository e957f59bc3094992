#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#include "base/text.hpp"
#include "output/report/colour.hpp"

namespace hookfilter {

/// Text in which each call adds exactly one line, whatever the names in it hold.
class Lines {
 public:
  explicit Lines(Palette palette) : palette_(palette) {}

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_.append(printable(fmt::format(format, std::forward<Args>(args)...))).append("\n");
  }

  /// Adds coloured text to the start of the line that the next add() ends.
  void start(Colour colour, std::string_view text) { text_ += palette_(colour, printable(text)); }

  /// After an empty line.
  void heading(std::string_view title, Colour colour = Colour::bold) {
    text_ += '\n';
    start(colour, title);
    text_ += '\n';
  }

  [[nodiscard]] std::string take() { return std::move(text_); }

 private:
  Palette palette_;
  std::string text_;
};

}  // namespace hookfilter
