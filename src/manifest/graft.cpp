#include "manifest/graft.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "manifest/edit.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

using Grafts = std::vector<const Graft*>;

/// All of `grafts` lie below `node`, which is `depth` steps from the root.
NodePtr with_grafts_below(const NodePtr& node, const Grafts& grafts, std::size_t depth) {
  if (grafts.front()->path.size() == depth) {
    return grafts.back()->scalar;
  }
  std::map<std::string_view, Grafts> by_step;
  for (const Graft* graft : grafts) {
    by_step[graft->path[depth]].push_back(graft);
  }
  Node copy = *node;
  const auto update = [&](std::string_view step, NodePtr& child) {
    if (const auto below = by_step.find(step); below != by_step.end()) {
      child = with_grafts_below(child, below->second, depth + 1);
    }
  };
  for (Entry& entry : copy.entries) {
    update(entry.key->text, entry.value);
  }
  for (std::size_t i = 0; i < copy.items.size(); ++i) {
    update(std::to_string(i), copy.items[i]);
  }
  return std::make_shared<const Node>(std::move(copy));
}

/// nullptr if `text` is no YAML.
NodePtr root_of(std::string_view text) {
  try {
    return parse(text).root;
  } catch (const SyntaxError&) {
    return nullptr;
  }
}

/// `text` with a spelling of each graft: the one of this rank, or else in quotes.
std::string respelled(std::string_view text, const NodePtr& root, std::span<const Graft> grafts,
                      std::size_t rank) {
  const Spellings spellings(text);
  std::map<const char*, std::pair<std::size_t, std::string>> places;  // An alias has its anchor's.
  for (const Graft& graft : grafts) {
    const NodePtr node = node_at(root, graft.path);
    if (!node) {
      continue;
    }
    const std::string_view old = spellings.of(*node);
    places[old.data()] = {old.size(), rank < graft.spellings.size() ? graft.spellings[rank]
                                                                    : quote(graft.scalar->text)};
  }
  std::string result;
  const char* done = text.data();
  for (const auto& [begin, replacement] : places) {
    result.append(done, begin).append(replacement.second);
    done = begin + replacement.first;
  }
  return result.append(done, text.data() + text.size());
}

/// Changes `text` and its tree `root`. All grafts get their best spelling at once if that works,
/// and else each half is tried alone.
void respell(std::string& text, NodePtr& root, std::span<const Graft> grafts) {
  const std::size_t ranks = grafts.size() == 1 ? grafts.front().spellings.size() + 1 : 1;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    std::string proposal = respelled(text, root, grafts, rank);
    NodePtr parsed = root_of(proposal);
    const auto is_in_place = [&](const Graft& graft) {
      const NodePtr node = node_at(parsed, graft.path);
      return node && same_values(*node, *graft.scalar);
    };
    if (parsed && std::ranges::all_of(grafts, is_in_place)) {
      text = std::move(proposal);
      root = std::move(parsed);
      return;
    }
  }
  if (grafts.size() > 1) {
    respell(text, root, grafts.first(grafts.size() / 2));
    respell(text, root, grafts.subspan(grafts.size() / 2));
  }
}

}  // namespace

NodePtr with_grafts(const NodePtr& root, std::span<const Graft> grafts) {
  Grafts all;
  for (const Graft& graft : grafts) {
    all.push_back(&graft);
  }
  return all.empty() ? root : with_grafts_below(root, all, 0);
}

Spellings::Spellings(std::string_view text) : text_(text) {
  if (std::ranges::all_of(text, starts_character)) {
    return;
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at])) {
      offsets_.push_back(at);
    }
  }
}

std::string_view Spellings::of(const Node& node) const {
  const auto offset = [&](Mark mark) -> std::size_t {
    return offsets_.empty()               ? std::min<std::size_t>(mark.index, text_.size())
           : mark.index < offsets_.size() ? offsets_[mark.index]
                                          : text_.size();
  };
  return text_.substr(offset(node.begin), offset(node.end) - offset(node.begin));
}

Object grafted(const Object& object, std::span<const Graft> grafts) {
  std::string text(object.text);
  NodePtr root = parse(text).root;
  const NodePtr wanted = with_grafts(root, grafts);
  respell(text, root, grafts);
  if (!same_values(*root, *wanted)) {
    text = rewrite(object.text, *wanted);
  }
  return with_text(object, std::move(text));
}

}  // namespace hookfilter
