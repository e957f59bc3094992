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

/// `root` with the scalars of `grafts`, whose paths must exist.
[[nodiscard]] NodePtr with_grafts(const NodePtr& root, std::span<const Graft> grafts);

/// How nodes are written in the document that they were parsed from.
class Spellings {
 public:
  /// `text` must outlive this.
  explicit Spellings(std::string_view text);

  [[nodiscard]] std::string_view of(const Node& node) const;

 private:
  std::string_view text_;
  std::vector<std::size_t> offsets_;  ///< Of each character; empty if each is one byte.
};

/// `object` with other scalars. Unlike edit(), this chooses how each is quoted, so that a value
/// from an earlier file comes out as the same bytes. It gets the first of its spellings that has
/// the right meaning in its new place.
[[nodiscard]] Object grafted(const Object& object, std::span<const Graft> grafts);

}  // namespace hookfilter
