#pragma once

#include <yaml.h>

#include <string>
#include <string_view>
#include <vector>

#include "manifest/node.hpp"

namespace hookfilter {

[[nodiscard]] inline Mark to_mark(const yaml_mark_t& mark) {
  return {.index = static_cast<std::uint32_t>(mark.index),
          .line = static_cast<std::uint32_t>(mark.line),
          .column = static_cast<std::uint32_t>(mark.column)};
}

/// Owns a libyaml parser that reads `text`, which must outlive it.
class Parser {
 public:
  explicit Parser(std::string_view text);
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() { yaml_parser_delete(&parser_); }

  [[nodiscard]] yaml_parser_t* get() { return &parser_; }
  [[nodiscard]] const yaml_parser_t* operator->() const { return &parser_; }

 private:
  yaml_parser_t parser_{};
};

/// The character indexes of the plain scalars of `text` that start with `prefix`, as far as the
/// text can be scanned.
[[nodiscard]] std::vector<std::size_t> plain_scalars_starting_with(std::string_view prefix,
                                                                   std::string_view text);

/// libyaml's events for one text, one at a time, and its errors as SyntaxErrors.
class Events {
 public:
  explicit Events(std::string_view text) : text_(text), parser_(text) {}
  Events(const Events&) = delete;
  Events& operator=(const Events&) = delete;
  ~Events() { yaml_event_delete(&event_); }

  [[nodiscard]] const yaml_event_t& current() const { return event_; }

  yaml_event_type_t advance();

  /// Blames a template if the line of `mark` holds one, since that is the fault to fix.
  [[noreturn]] void fail_at(const yaml_mark_t& mark, const std::string& cause) const;

 private:
  [[noreturn]] void fail() const;

  std::string_view text_;
  Parser parser_;
  yaml_event_t event_{};
};

}  // namespace hookfilter
