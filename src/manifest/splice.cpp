#include "manifest/splice.hpp"

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

/// The bytes from `begin` up to `end`, and what takes their place.
struct Patch {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;
};

/// None means that there is no way.
using Patches = std::vector<Patch>;

/// The keys that are still to be created, outermost first.
using Keys = std::span<const std::string>;

bool is_flow(const Node& node) { return node.style == Node::Style::flow; }

/// `"a": {"b": "value"}`. Quoted throughout, so that JSON stays JSON.
std::string flow_entry(Keys keys, std::string_view value) {
  return quote(keys.front()) + ": " +
         (keys.size() == 1 ? quote(value) : "{" + flow_entry(keys.subspan(1), value) + "}");
}

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (const std::string_view line : split(text, '\n')) {
    std::ranges::copy(split(line, ' '), std::back_inserter(words));
  }
  return words;
}

class Splicer {
 public:
  Splicer(std::string_view text, const Node& root) : text_(text), root_(root) {}

  [[nodiscard]] Patches patches(const Change& change, bool annotations_stay) const {
    // The existing nodes along the path: trail[i + 1] is trail[i]'s child under path[i].
    std::vector<const Node*> trail{&root_};
    for (const std::string& step : change.path) {
      const NodePtr child = child_of(*trail.back(), step);
      if (!child) {
        break;
      }
      trail.push_back(child.get());
    }
    const std::size_t found = trail.size() - 1;
    if (found < change.path.size()) {
      return change.value ? add(trail, change.path, *change.value) : Patches{};
    }
    if (change.value) {
      const Patches words = replace_words(*trail.back(), *change.value);
      return words.empty() ? Patches{replace(*trail.back(), *change.value)} : words;
    }
    const Node& parent = *trail[found - 1];
    if (parent.is_sequence()) {
      return {};
    }
    if (is_annotation(change.path) && parent.entries.size() == 1 && !annotations_stay) {
      return remove_annotations(*trail[1]);
    }
    return {remove(parent, *parent.find(change.path.back()))};
  }

  /// Removes an entry that another follows.
  [[nodiscard]] Patch cut(const Entry& entry) const {
    const std::size_t begin = at(entry.key->begin);
    const std::size_t next = std::min(text_.find_first_not_of(' ', at(entry.end)), text_.size());
    if (entry.end.column > 0 && text_.substr(next).starts_with(',')) {
      return {begin, text_.find_first_not_of(' ', next + 1), ""};
    }
    const std::size_t line = line_start(entry.key->begin);
    // After the dash of a list, the next key has to move up.
    return trim(text_.substr(line, begin - line)).empty()
               ? Patch{line, line_after(entry.end), ""}
               : Patch{begin, text_.find_first_not_of(' ', line_after(entry.end)), ""};
  }

 private:
  [[nodiscard]] std::size_t at(Mark mark) const { return byte_offset(text_, mark); }

  [[nodiscard]] std::size_t line_start(Mark mark) const {
    const std::size_t offset = at(mark);
    return offset == 0 ? 0 : text_.rfind('\n', offset - 1) + 1;
  }

  /// The start of the line after something that ends at `end`. A block scalar ends there already.
  [[nodiscard]] std::size_t line_after(Mark end) const {
    if (end.column == 0) {
      return at(end);
    }
    return std::min(text_.find('\n', at(end)), text_.size() - 1) + 1;
  }

  /// The document's own indentation step, going by `metadata`.
  [[nodiscard]] std::size_t indent_step() const {
    const Node& metadata = root_["metadata"];
    const bool is_indented =
        !is_flow(metadata) && !metadata.entries.empty() && column_of(metadata) > column_of(root_);
    return is_indented ? column_of(metadata) - column_of(root_) : 2;
  }

  static std::size_t column_of(const Node& mapping) {
    return mapping.entries.back().key->begin.column;
  }

  /// Block-style lines for `keys`, to be inserted at `offset`, the start of a line.
  [[nodiscard]] Patch block_entry(std::size_t offset, std::size_t indent, Keys keys,
                                  std::string_view value) const {
    const std::string_view line_break = text_.substr(0, offset).ends_with("\r\n") ? "\r\n" : "\n";
    std::string lines;
    for (const std::string& key : keys) {
      lines.append(indent, ' ');
      lines += yaml::word(key)->style == Node::Style::plain ? key : quote(key);
      lines += &key == &keys.back() ? ": " + quote(value) : ":";
      lines += line_break;
      indent += indent_step();
    }
    return {offset, offset, lines};
  }

  /// Keeps a script readable: if `value` differs from a block scalar only in some words, those.
  [[nodiscard]] Patches replace_words(const Node& old, std::string_view value) const {
    if (old.style != Node::Style::literal && old.style != Node::Style::folded) {
      return {};
    }
    const std::vector<std::string_view> before = words_of(old.text);
    const std::vector<std::string_view> after = words_of(value);
    if (before.size() != after.size()) {
      return {};
    }
    Patches patches;
    std::size_t offset = text_.find('\n', at(old.begin));
    for (std::size_t i = 0; i < before.size(); ++i) {
      offset = text_.find(before[i], offset);
      if (offset == std::string_view::npos) {
        return {};
      }
      if (before[i] != after[i]) {
        patches.push_back({offset, offset + before[i].size(), std::string(after[i])});
      }
      offset += before[i].size();
    }
    return patches;
  }

  [[nodiscard]] Patch replace(const Node& old, std::string_view value) const {
    Patch patch{at(old.begin), at(old.end), quote(value)};
    if (patch.begin == patch.end) {
      patch.text.insert(0, " ");
    } else if (old.end.column == 0) {
      patch.text += line_break_of(text_);
    }
    return patch;
  }

  [[nodiscard]] Patches add(const std::vector<const Node*>& trail, const Path& path,
                            std::string_view value) const {
    const std::size_t found = trail.size() - 1;
    const Keys keys = Keys(path).subspan(found);
    const Node& node = *trail.back();
    if (!node.entries.empty()) {
      const Mark last = std::ranges::max(node.entries, {}, [](const Entry& entry) {
                          return entry.end.index;
                        }).end;
      if (is_flow(node)) {
        return {{at(last), at(last), ", " + flow_entry(keys, value)}};
      }
      return {block_entry(line_after(last), column_of(node), keys, value)};
    }

    // What is there is null or `{}`, and gives way to a mapping in its parent's style.
    if (found == 0 || !trail[found - 1]->is_mapping()) {
      return {};
    }
    const Node& parent = *trail[found - 1];
    std::size_t begin = at(node.begin);
    if (is_flow(parent)) {
      return {{begin, at(node.end), "{" + flow_entry(keys, value) + "}"}};
    }
    while (begin > 0 && text_[begin - 1] == ' ') {
      --begin;
    }
    return {{begin, at(node.end), ""},
            block_entry(line_after(node.end), column_of(parent) + indent_step(), keys, value)};
  }

  [[nodiscard]] Patch remove(const Node& mapping, const Entry& entry) const {
    if (!is_flow(mapping)) {
      return {line_start(entry.key->begin), line_after(entry.end), ""};
    }
    const auto index = static_cast<std::size_t>(&entry - mapping.entries.data());
    if (index + 1 < mapping.entries.size()) {
      return {at(entry.key->begin), at(mapping.entries[index + 1].key->begin), ""};
    }
    return {at(index > 0 ? mapping.entries[index - 1].end : entry.key->begin), at(entry.end), ""};
  }

  /// Removes `annotations` along with its only entry, but not the comments between the two.
  [[nodiscard]] Patches remove_annotations(const Node& metadata) const {
    const Entry& entry = *metadata.find("annotations");
    const Node& annotations = *entry.value;
    if (is_flow(annotations)) {
      return {remove(metadata, entry)};
    }
    return {{line_start(entry.key->begin), line_after(entry.key->end), ""},
            remove(annotations, annotations.entries.front())};
  }

  std::string_view text_;
  const Node& root_;
};

}  // namespace

std::optional<std::string> splice(std::string_view text, const Node& root,
                                  std::span<const Change> changes) {
  const bool annotates = std::ranges::any_of(
      changes, [](const Change& change) { return change.value && is_annotation(change.path); });
  Patches patches;
  for (const Change& change : changes) {
    const Patches more = Splicer(text, root).patches(change, annotates);
    if (more.empty()) {
      return std::nullopt;
    }
    patches.insert(patches.end(), more.begin(), more.end());
  }
  std::ranges::stable_sort(patches, {},
                           [](const Patch& patch) { return std::pair(patch.begin, patch.end); });
  std::string result;
  std::size_t copied = 0;
  for (const Patch& patch : patches) {
    if (patch.begin < copied || patch.end < patch.begin) {
      return std::nullopt;  // Two changes meet, or an alias led to marks elsewhere.
    }
    result.append(text.substr(copied, patch.begin - copied)).append(patch.text);
    copied = patch.end;
  }
  return result.append(text.substr(copied));
}

std::string cut_entries(std::string_view text, const Node& root, std::span<const Entry> entries) {
  Patches patches;
  std::ranges::transform(entries, std::back_inserter(patches),
                         [&](const Entry& entry) { return Splicer(text, root).cut(entry); });
  std::ranges::sort(patches, {}, &Patch::begin);
  std::string result;
  std::size_t copied = 0;
  for (const Patch& patch : patches) {
    result.append(text.substr(copied, std::max(patch.begin, copied) - copied));
    copied = std::clamp(patch.end, copied, text.size());  // One entry may be within another.
  }
  return result.append(text.substr(copied));
}

std::string_view line_break_of(std::string_view text) {
  return text.substr(0, text.find('\n') + 1).ends_with("\r\n") ? "\r\n" : "\n";
}

}  // namespace hookfilter
