#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "manifest/node.hpp"

// Reading fields by their paths, as the rows of custom kinds do.
namespace hookfilter {

/// The values at a path such as `spec.templates.container`. A list on the way, or at the end,
/// stands for each of its items. The step `*` is any key, and `**` is any number of keys.
[[nodiscard]] std::vector<const Node*> nodes_at(const Node& root, std::string_view path);

/// The names that a pattern such as `{metadata.name}-app` gives. `{a|b}` is the path `b` if there
/// is nothing at `a`. A path to a mapping gives its keys.
[[nodiscard]] std::vector<std::string> names_from(const Node& root, std::string_view pattern);

/// Calls `visit` with the text of each scalar below `node` that is no key.
template <class Visit>
void for_each_value(const Node& node, Visit&& visit) {
  if (node.is_scalar()) {
    visit(node.string());
  }
  for (const NodePtr& item : node.items) {
    for_each_value(*item, visit);
  }
  for (const Entry& entry : node.entries) {
    for_each_value(*entry.value, visit);
  }
}

using Labels = std::vector<std::pair<std::string, std::string>>;

[[nodiscard]] Labels labels_in(const Node& mapping);

/// Whether `labels` have each of `selector`, which is a Service's. An empty one selects nothing.
[[nodiscard]] bool is_selected(const Labels& labels, const Labels& selector);

/// Whether `labels` satisfy a selector with `matchLabels` and `matchExpressions`. Null selects all.
[[nodiscard]] bool selects(const Node& selector, const Labels& labels);

/// Whether `list` has this value, or `*`.
[[nodiscard]] bool admits(const Node& list, std::string_view value);

}  // namespace hookfilter
