#include "manifest/fields.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"

namespace hookfilter {
namespace {

void collect_at(const Node& node, std::span<const std::string_view> path,
                std::vector<const Node*>& found) {
  if (node.is_sequence()) {
    for (const NodePtr& item : node.items) {
      collect_at(*item, path, found);
    }
  } else if (path.empty()) {
    if (!node.is_null()) {
      found.push_back(&node);
    }
  } else if (path.front() == "*" || path.front() == "**") {
    const bool is_deep = path.front() == "**";
    if (is_deep) {
      collect_at(node, path.subspan(1), found);
    }
    for (const Entry& entry : node.entries) {
      collect_at(*entry.value, is_deep ? path : path.subspan(1), found);
    }
  } else {
    collect_at(node[path.front()], path.subspan(1), found);
  }
}

std::vector<std::string_view> texts_at(const Node& root, std::string_view alternatives) {
  std::vector<std::string_view> texts;
  for (const std::string_view path : split(alternatives, '|')) {
    for (const Node* node : texts.empty() ? nodes_at(root, path) : std::vector<const Node*>()) {
      if (!node->text.empty()) {
        texts.emplace_back(node->text);
      }
      for (const Entry& entry : node->entries) {
        texts.emplace_back(entry.key->text);
      }
    }
  }
  return texts;
}

bool has_item(const Node& list, std::string_view value) {
  return std::ranges::any_of(list.items, [&](const NodePtr& item) { return item->text == value; });
}

bool satisfies(const Labels& labels, const Node& expression) {
  const auto label = std::ranges::find(labels, expression["key"].text, &Labels::value_type::first);
  const std::string& test = expression["operator"].text;
  if (test == "Exists" || test == "DoesNotExist") {
    return (label != labels.end()) == (test == "Exists");
  }
  return (label != labels.end() && has_item(expression["values"], label->second)) == (test == "In");
}

}  // namespace

std::vector<const Node*> nodes_at(const Node& root, std::string_view path) {
  std::vector<const Node*> found;
  collect_at(root, split(path, '.'), found);
  return found;
}

std::vector<std::string> names_from(const Node& root, std::string_view pattern) {
  // Two long lists in one pattern must not give the square of their length.
  constexpr std::size_t kMostNames = 1024;
  const std::size_t open = pattern.find('{');
  const std::size_t close = pattern.find('}', open);
  if (close == std::string_view::npos) {
    return {std::string(pattern)};
  }
  const std::vector<std::string> endings = names_from(root, pattern.substr(close + 1));
  std::vector<std::string> names;
  for (const std::string_view text : texts_at(root, pattern.substr(open + 1, close - open - 1))) {
    for (auto ending = endings.begin(); ending != endings.end() && names.size() < kMostNames;
         ++ending) {
      names.push_back(std::string(pattern.substr(0, open)).append(text).append(*ending));
    }
  }
  return names;
}

Labels labels_in(const Node& mapping) {
  Labels labels;
  labels.reserve(mapping.entries.size());
  for (const Entry& entry : mapping.entries) {
    labels.emplace_back(entry.key->text, entry.value->string());
  }
  return labels;
}

bool is_selected(const Labels& labels, const Labels& selector) {
  return !selector.empty() &&
         std::ranges::all_of(selector, [&](const auto& label) { return holds(labels, label); });
}

bool selects(const Node& selector, const Labels& labels) {
  return std::ranges::all_of(labels_in(selector["matchLabels"]),
                             [&](const auto& label) { return holds(labels, label); }) &&
         std::ranges::all_of(selector["matchExpressions"].items,
                             [&](const NodePtr& test) { return satisfies(labels, *test); });
}

bool admits(const Node& list, std::string_view value) {
  return has_item(list, value) || has_item(list, "*");
}

}  // namespace hookfilter
