#include "manifest/change.hpp"

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// What becomes of `node`, which stands `depth` steps down the path. nullptr stands for absent.
NodePtr descend(const NodePtr& node, const Change& change, std::size_t depth) {
  if (depth == change.path.size()) {
    if (!change.value) {
      return nullptr;
    }
    const bool is_set = node && node->is_scalar() && node->text == *change.value &&
                        type_of(*node) == ScalarType::string;
    return is_set ? node : yaml::string(*change.value);
  }
  const NodePtr child = node ? child_of(*node, change.path[depth]) : nullptr;
  const NodePtr updated = descend(child, change, depth + 1);
  if (updated == child) {
    return node;
  }
  NodePtr result = with_child(node ? *node : Node{}, change.path[depth], updated);
  const bool emptied_annotations =
      is_annotation(change.path) && depth + 1 == change.path.size() && result->entries.empty();
  return emptied_annotations ? nullptr : result;
}

Path annotation_path(std::string_view key) { return {"metadata", "annotations", std::string(key)}; }

}  // namespace

Change set_annotation(std::string_view key, std::string_view value) {
  return {annotation_path(key), std::string(value)};
}

Change remove_annotation(std::string_view key) { return {annotation_path(key), std::nullopt}; }

bool is_annotation(const Path& path) {
  return path.size() == 3 && path[0] == "metadata" && path[1] == "annotations";
}

NodePtr child_of(const Node& node, const std::string& step) {
  if (node.is_sequence()) {
    const auto index = parse_integer<std::size_t>(step);
    return index && *index < node.items.size() ? node.items[*index] : nullptr;
  }
  const Entry* entry = node.find(step);
  return entry == nullptr ? nullptr : entry->value;
}

NodePtr node_at(NodePtr node, const Path& path) {
  for (auto step = path.begin(); node && step != path.end(); ++step) {
    node = child_of(*node, *step);
  }
  return node;
}

NodePtr with_child(const Node& parent, const std::string& step, const NodePtr& child) {
  Node copy = parent.is_scalar() ? Node{.shape = Node::Shape::mapping} : parent;
  if (copy.is_sequence()) {
    copy.items.at(std::stoul(step)) = child;
    std::erase(copy.items, nullptr);
  } else if (const Entry* found = parent.find(step); found == nullptr) {
    copy.entries.push_back({.key = yaml::word(step), .value = child});
  } else if (const auto entry = copy.entries.begin() + (found - parent.entries.data()); child) {
    entry->value = child;
  } else {
    copy.entries.erase(entry);
  }
  return std::make_shared<const Node>(std::move(copy));
}

NodePtr changed(const NodePtr& root, const Change& change) { return descend(root, change, 0); }

NodePtr changed(NodePtr root, const Changes& changes) {
  for (const Change& change : changes) {
    root = changed(root, change);
  }
  return root;
}

}  // namespace hookfilter
