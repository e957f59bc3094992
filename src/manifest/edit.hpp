#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/change.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

/// A document ready to be written: the part that changed, then a view of the part that did not.
struct Text {
  std::string head;
  std::string_view tail;

  [[nodiscard]] std::string str() const { return std::string(head).append(tail); }
};

/// The text of `object` with `changes` made in order. The result may point into `object`.
///
/// The changes are made to the fewest bytes and proved by parsing the result. If that fails, the
/// document is written anew from its values, which loses only its inner comments and its layout.
[[nodiscard]] Text edit(const Object& object, const Changes& changes);

/// `text` with only the last of any equal keys of a mapping. It is proved in the same way.
[[nodiscard]] std::string without_repeated_keys(std::string_view text);

/// `root` as a document, below the comment lines that `old_text` starts with.
[[nodiscard]] std::string rewrite(std::string_view old_text, const Node& root);

/// The pieces of a YAML stream of `documents`, which they point into.
[[nodiscard]] std::vector<std::string_view> stream_pieces(std::span<const Text> documents);

/// The same stream as one string.
[[nodiscard]] std::string stream_text(std::span<const Text> documents);

}  // namespace hookfilter
