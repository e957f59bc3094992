#pragma once

#include <string>

#include "manifest/change.hpp"

// Finding one field in another version of its object, in which lists may have grown or shrunk.
namespace hookfilter {

/// The child of `theirs` that stands for the child `step` of `ours`, or nullptr. An item of a list
/// keeps its name, unless that is generated.
[[nodiscard]] NodePtr counterpart(const Node& ours, const std::string& step, const Node& theirs,
                                  bool has_generated_name = false);

/// The same for a whole path below two roots. If it leads to the name of an item, that may differ.
[[nodiscard]] NodePtr counterpart(NodePtr ours, const Path& path, NodePtr theirs);

}  // namespace hookfilter
