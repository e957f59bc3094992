#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/node.hpp"

namespace hookfilter {

/// The way from a document's root to a value: mapping keys, and decimal indexes for sequences.
using Path = std::vector<std::string>;

/// One change to a document: set the string at `path`, or remove that key or item.
struct Change {
  Path path;
  std::optional<std::string> value;
};

using Changes = std::vector<Change>;

[[nodiscard]] Change set_annotation(std::string_view key, std::string_view value);
[[nodiscard]] Change remove_annotation(std::string_view key);

/// Whether `path` names one of an object's own annotations.
[[nodiscard]] bool is_annotation(const Path& path);

/// The child of `node` that one step of a path names, or nullptr.
[[nodiscard]] NodePtr child_of(const Node& node, const std::string& step);

/// The same for a whole path.
[[nodiscard]] NodePtr node_at(NodePtr node, const Path& path);

/// A copy of `parent` with `child` at `step`; nullptr removes it. A scalar becomes a mapping.
[[nodiscard]] NodePtr with_child(const Node& parent, const std::string& step, const NodePtr& child);

/// The tree after `change`, or `root` itself if there is nothing to do. Setting creates the
/// mappings on the way; removing the last annotation removes `annotations` too.
[[nodiscard]] NodePtr changed(const NodePtr& root, const Change& change);

[[nodiscard]] NodePtr changed(NodePtr root, const Changes& changes);

}  // namespace hookfilter
