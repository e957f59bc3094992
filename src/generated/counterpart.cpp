#include "generated/counterpart.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// For mappings, how many entries they share. For scalars, the length of a shared start such as
/// `--token=`.
std::ptrdiff_t likeness(const Node& a, const Node& b) {
  if (a.is_mapping()) {
    return std::ranges::count_if(a.entries, [&](const Entry& entry) {
      return same_values(*entry.value, b[entry.key->text]);
    });
  }
  std::string_view start(a.text.begin(), std::ranges::mismatch(a.text, b.text).in1);
  while (!start.empty() && is_alphanumeric(start.back())) {
    start.remove_suffix(1);  // Two random words may start alike.
  }
  return std::ranges::any_of(start, is_alphanumeric) ? std::ssize(start) : 0;
}

/// The positions of the items of `list` that `other` does not have as they are.
std::vector<std::size_t> changed_items(const Node& list, const Node& other) {
  std::set<std::string> others;
  for (const NodePtr& item : other.items) {
    others.insert(canonical(*item));
  }
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < list.items.size(); ++i) {
    if (!others.contains(canonical(*list.items[i]))) {
      positions.push_back(i);
    }
  }
  return positions;
}

/// Whether the names of two items let them be one. Another name may be a generated one, unless it
/// is still in `list`.
bool may_have_same_name(const Node& item, const Node& other, const Node& list) {
  const auto has_name = [&](const NodePtr& one) {
    return (*one)["name"].text == other["name"].text;
  };
  return item["name"].text == other["name"].text ||
         (likeness(item["name"], other["name"]) > 0 && std::ranges::none_of(list.items, has_name));
}

NodePtr item_like(const Node& ours, std::size_t index, const Node& theirs) {
  const Node& item = *ours.items[index];
  const auto is_same = [&](const NodePtr& other) { return same_values(item, *other); };
  if (const auto same = std::ranges::find_if(theirs.items, is_same); same != theirs.items.end()) {
    return *same;
  }
  const auto closeness = [&](const Node& other) {
    return std::pair(item["name"].text == other["name"].text, likeness(item, other));
  };
  std::vector<std::size_t> candidates = changed_items(theirs, ours);
  std::erase_if(candidates, [&](std::size_t i) {
    return theirs.items[i]->shape != item.shape ||
           !may_have_same_name(item, *theirs.items[i], ours);
  });
  if (candidates.empty()) {
    return nullptr;
  }
  const auto of_candidate = [&](std::size_t i) { return closeness(*theirs.items[i]); };
  const auto best = of_candidate(std::ranges::max(candidates, {}, of_candidate));
  std::erase_if(candidates, [&](std::size_t i) { return of_candidate(i) != best; });

  // Items that look alike are told apart by what they follow, as in `--token X`, or by their order.
  for (const std::size_t i : candidates) {
    if (i > 0 && index > 0 && same_values(*ours.items[index - 1], *theirs.items[i - 1])) {
      return theirs.items[i];
    }
  }
  const auto rank = static_cast<std::size_t>(std::ranges::count_if(
      changed_items(ours, theirs),
      [&](std::size_t i) { return i < index && closeness(*ours.items[i]) == best; }));
  return rank < candidates.size() ? theirs.items[candidates[rank]] : nullptr;
}

}  // namespace

NodePtr counterpart(const Node& ours, const std::string& step, const Node& theirs) {
  if (ours.shape != theirs.shape) {
    return nullptr;
  }
  return ours.is_sequence() ? item_like(ours, std::stoul(step), theirs) : child_of(theirs, step);
}

NodePtr counterpart(NodePtr ours, const Path& path, NodePtr theirs) {
  for (auto step = path.begin(); theirs && step != path.end(); ++step) {
    theirs = counterpart(*ours, *step, *theirs);
    ours = child_of(*ours, *step);
  }
  return theirs;
}

}  // namespace hookfilter
