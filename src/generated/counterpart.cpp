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

/// What tells an item of a list from the others, such as the name of a user; null if nothing does.
const Node& name_of(const Node& item) {
  for (const char* key : {"name", "user", "username", "login", "id", "key"}) {
    if (!item[key].string().empty()) {
      return item[key];
    }
  }
  return item["name"];
}

/// The item of that name, looked for where it is likeliest first.
NodePtr item_named(const std::string& name, std::size_t index, const Node& list) {
  for (std::size_t distance = 0; distance <= std::max(index, list.items.size()); ++distance) {
    for (const std::size_t i : {index + distance, index - distance}) {
      if (i < list.items.size() && (*list.items[i])["name"].text == name) {
        return list.items[i];
      }
    }
  }
  return nullptr;
}

NodePtr item_like(const Node& ours, std::size_t index, const Node& theirs,
                  bool has_generated_name) {
  const Node& item = *ours.items[index];
  if (const std::string& name = item["name"].text; !name.empty()) {
    if (NodePtr named = item_named(name, index, theirs)) {
      return named;
    }
  }
  const auto is_same = [&](const NodePtr& other) { return same_values(item, *other); };
  if (const auto same = std::ranges::find_if(theirs.items, is_same); same != theirs.items.end()) {
    return *same;
  }
  const auto closeness = [&](const Node& other) {
    return std::pair(name_of(item).text == name_of(other).text, likeness(item, other));
  };
  std::vector<std::size_t> candidates = changed_items(theirs, ours);
  std::erase_if(candidates, [&](std::size_t i) {
    return theirs.items[i]->shape != item.shape ||
           (name_of(*theirs.items[i]).text != name_of(item).text && !has_generated_name);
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

NodePtr counterpart(const Node& ours, const std::string& step, const Node& theirs,
                    bool has_generated_name) {
  if (ours.shape != theirs.shape) {
    return nullptr;
  }
  return ours.is_sequence() ? item_like(ours, std::stoul(step), theirs, has_generated_name)
                            : child_of(theirs, step);
}

NodePtr counterpart(NodePtr ours, const Path& path, NodePtr theirs) {
  for (auto step = path.begin(); theirs && step != path.end(); ++step) {
    const bool leads_to_name =
        step + 2 == path.end() && ours->is_sequence() &&
        child_of(*child_of(*ours, *step), path.back()).get() == &name_of(*child_of(*ours, *step));
    theirs = counterpart(*ours, *step, *theirs, leads_to_name);
    ours = child_of(*ours, *step);
  }
  return theirs;
}

}  // namespace hookfilter
