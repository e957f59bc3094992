#pragma once

#include <yaml.h>

#include <string>
#include <string_view>

#include "manifest/node.hpp"

namespace hookfilter {

[[nodiscard]] inline Mark to_mark(const yaml_mark_t& mark) {
  return {.index = static_cast<std::uint32_t>(mark.index),
          .line = static_cast<std::uint32_t>(mark.line),
          .column = static_cast<std::uint32_t>(mark.column)};
}

/// libyaml's events for one text, one at a time, and its errors as SyntaxErrors.
class Events {
 public:
  explicit Events(std::string_view text);
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events();

  [[nodiscard]] const yaml_event_t& current() const { return event_; }

  yaml_event_type_t advance();

  /// Blames a template if the line of `mark` holds one, since that is the fault to fix.
  [[noreturn]] void fail_at(const yaml_mark_t& mark, const std::string& cause) const;

 private:
  [[noreturn]] void fail() const;

  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace hookfilter
