#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/change.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

/// A scalar that is to take the place of another.
struct Graft {
  Path path;
  NodePtr scalar;
  std::vector<std::string> spellings;  ///< Ways to write it in YAML, the best first.
};

/// `root` with `node` at `path`, which must exist.
[[nodiscard]] NodePtr with_node(const NodePtr& root, std::span<const std::string> path,
                                const NodePtr& node);

/// How `node` is written in `text`, the document that it was parsed from.
[[nodiscard]] std::string_view spelling_of(const Node& node, std::string_view text);

/// `object` with other scalars. Unlike edit(), this chooses how each is quoted, so that a value
/// from an earlier file comes out as the same bytes. It gets the first of its spellings that has
/// the right meaning in its new place.
[[nodiscard]] Object grafted(const Object& object, std::span<const Graft> grafts);

}  // namespace hookfilter
