#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "manifest/node.hpp"

namespace hookfilter {

/// A copy of a document that hides from libyaml the two spellings that only kubectl accepts: `\'`
/// in double quotes, and a colon that ends a plain scalar in brackets or braces, as in `[a:, b]`.
///
/// Each such backslash or colon is replaced by one character that means nothing in YAML. libyaml
/// counts characters, so its marks hold for the original text too.
struct Disguise {
  std::string text;
  std::string backslash;  ///< The character that stands for it, in UTF-8.
  std::string colon;

  /// Gives a scalar that was parsed from `text` the value that it has in the original.
  void reveal(Node& scalar) const;
};

/// Returns nullopt if there is nothing to hide.
[[nodiscard]] std::optional<Disguise> disguise(std::string_view text);

}  // namespace hookfilter
