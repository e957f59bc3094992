#include "manifest/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "manifest/emit.hpp"

namespace hookfilter {
namespace {

/// The children of a node, each with what it adds to a path.
using Children = std::vector<std::pair<std::string, NodePtr>>;

Children by_key(const Node& mapping, bool is_root) {
  Children children;
  for (const Entry& entry : mapping.entries) {
    const std::string& key = entry.key->text;
    const bool is_word = !key.empty() && std::ranges::all_of(key, [](char c) {
      return is_alphanumeric(c) || c == '-' || c == '_';
    });
    children.emplace_back(is_word ? (is_root ? "" : ".") + key : "[" + quote(key) + "]",
                          entry.value);
  }
  return children;
}

Children items_of(const Node& list, bool by_name) {
  Children children;
  for (const NodePtr& item : list.items) {
    children.emplace_back(
        fmt::format("[{}]", by_name ? (*item)["name"].text : std::to_string(children.size())),
        item);
  }
  return children;
}

/// Whether each item has a name of its own, and those in both lists have kept their order.
bool are_named_alike(const Node& before, const Node& after) {
  std::map<std::string_view, std::size_t> positions;
  for (const NodePtr& item : before.items) {
    if (!positions.try_emplace((*item)["name"].text, positions.size()).second) {
      return false;
    }
  }
  std::set<std::string_view> names;
  std::vector<std::size_t> order;
  for (const NodePtr& item : after.items) {
    names.insert((*item)["name"].text);
    if (const auto found = positions.find((*item)["name"].text); found != positions.end()) {
      order.push_back(found->second);
    }
  }
  return names.size() == after.items.size() && !names.contains("") && !positions.contains("") &&
         std::ranges::is_sorted(order);
}

void compare(const Difference& pair, Absence absence, std::vector<Difference>& found) {
  const auto& [path, before, after] = pair;
  if (!before || !after || before->shape != after->shape || after->is_scalar()) {
    const bool is_unsaid = absence == Absence::no_opinion && after && after->is_null();
    if (!is_unsaid && !(before && after && same_values(*before, *after))) {
      found.push_back(pair);
    }
    return;
  }
  const bool by_name = after->is_sequence() && are_named_alike(*before, *after);
  const auto children_of = [&](const Node& node) {
    return node.is_mapping() ? by_key(node, pair.path.empty()) : items_of(node, by_name);
  };
  const Children old_children = children_of(*before);
  std::map<std::string, NodePtr> unmatched(old_children.begin(), old_children.end());
  for (const auto& [step, child] : children_of(*after)) {
    compare({path + step, std::exchange(unmatched[step], nullptr), child}, absence, found);
  }
  for (const auto& [step, child] : old_children) {
    if (unmatched[step] && (absence == Absence::removal || after->is_sequence())) {
      found.push_back({path + step, child, nullptr});
    }
  }
}

}  // namespace

std::vector<Difference> differences(const NodePtr& before, const NodePtr& after, Absence absence) {
  std::vector<Difference> found;
  compare({"", before, after}, absence, found);
  return found;
}

}  // namespace hookfilter
