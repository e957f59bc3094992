#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/inventory.hpp"

namespace re2 {
class RE2;
}  // namespace re2

namespace hookfilter {

/// `NAMESPACE:REST` as its two parts. Without such a start, the namespace is empty.
[[nodiscard]] std::pair<std::string_view, std::string_view> split_namespace(std::string_view text);

/// Whether `item` is in the namespace `ns`. An object whose namespace is unknown is in `default`.
[[nodiscard]] bool is_in_namespace(const Item& item, std::string_view ns,
                                   const Inventory& inventory);

/// What the user may call `item`: its label, and that without the hash which an earlier run added.
[[nodiscard]] std::vector<std::string> labels_for(const Item& item);

/// How the user picks objects: `[NAMESPACE:]REGEX`, which has to match the whole of "Kind/name".
class Pattern {
 public:
  struct Match {
    const Item* item = nullptr;
    /// It is a delete or test hook that the pattern takes only in passing. A pattern with a
    /// wildcard means such hooks only if it matches nothing else, and not every name of their kind.
    bool is_accidental = false;
  };

  /// Throws an Error.
  explicit Pattern(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool has_wildcard() const {
    return text_.find_first_of("*+{") != std::string::npos;
  }
  [[nodiscard]] std::vector<Match> matches(const Inventory& inventory) const;

 private:
  std::string text_;
  std::shared_ptr<const re2::RE2> expression_;
};

/// `PATTERN=VALUE` as its two parts. Throws an Error that shows `form` if one is missing.
[[nodiscard]] std::pair<Pattern, std::string_view> parse_assignment(std::string_view text,
                                                                    std::string_view form);

/// A pattern for the objects with these labels, to be typed between a shell's single quotes.
[[nodiscard]] std::string quotable_pattern(std::span<const std::string> labels);

}  // namespace hookfilter
