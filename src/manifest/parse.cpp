#include "manifest/parse.hpp"

#include <fmt/format.h>
#include <yaml.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "manifest/abridge.hpp"
#include "manifest/disguise.hpp"
#include "manifest/events.hpp"

namespace hookfilter {
namespace {

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// A finished value, with the size and height that it has once its aliases are expanded.
struct Value {
  NodePtr node;
  Mark end;
  std::size_t size = 1;
  std::size_t height = 0;
};

/// Collects a mapping's entries. A later entry replaces an earlier one with the same key.
class EntrySet {
 public:
  explicit EntrySet(std::vector<Entry>& entries) : entries_(entries) {}

  /// Returns the entry that this one replaces, if any.
  std::optional<Entry> put(Entry entry) {
    const std::size_t at = position(entry.key->text);
    if (at < entries_.size()) {
      index_.erase(entry.key->text);  // Its view points into the key that is being replaced.
      std::swap(entries_[at], entry);
      remember(at);
      return entry;
    }
    entries_.push_back(std::move(entry));
    remember(at);
    return std::nullopt;
  }

 private:
  // Most mappings are small, and for those a scan beats a hash table.
  static constexpr std::size_t kScanned = 16;

  void remember(std::size_t at) {
    if (at >= kScanned) {
      index_[entries_[at].key->text] = at;
    }
  }

  [[nodiscard]] std::size_t position(std::string_view key) const {
    for (std::size_t i = 0; i < std::min(kScanned, entries_.size()); ++i) {
      if (entries_[i].key->text == key) {
        return i;
      }
    }
    const auto found = index_.find(key);
    return found == index_.end() ? entries_.size() : found->second;
  }

  std::vector<Entry>& entries_;
  std::unordered_map<std::string_view, std::size_t> index_;
};

Node::Style style_of(yaml_scalar_style_t style) {
  switch (style) {
    case YAML_SINGLE_QUOTED_SCALAR_STYLE:
      return Node::Style::single_quoted;
    case YAML_DOUBLE_QUOTED_SCALAR_STYLE:
      return Node::Style::double_quoted;
    case YAML_LITERAL_SCALAR_STYLE:
      return Node::Style::literal;
    case YAML_FOLDED_SCALAR_STYLE:
      return Node::Style::folded;
    default:
      return Node::Style::plain;
  }
}

std::string_view anchor_of(const yaml_event_t& event) {
  switch (event.type) {
    case YAML_SCALAR_EVENT:
      return view(event.data.scalar.anchor);
    case YAML_SEQUENCE_START_EVENT:
      return view(event.data.sequence_start.anchor);
    case YAML_MAPPING_START_EVENT:
      return view(event.data.mapping_start.anchor);
    default:
      return {};
  }
}

bool is_simple_key(const yaml_event_t& event) {
  return event.type == YAML_SCALAR_EVENT && event.data.scalar.length > 0 &&
         event.data.scalar.value[0] != '<';
}

bool starts_flow(const yaml_event_t& event) {
  return event.type == YAML_MAPPING_START_EVENT
             ? event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE
             : event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
}

bool is_abridged(const yaml_event_t& event) {
  const auto& data = event.data.scalar;
  return event.type == YAML_SCALAR_EVENT && data.style != YAML_SINGLE_QUOTED_SCALAR_STYLE &&
         data.style != YAML_DOUBLE_QUOTED_SCALAR_STYLE && view(data.value).starts_with(kCutSign);
}

bool is_merge_key(const Node& key) {
  return key.text == "<<" &&
         (key.tag.empty() ? key.style == Node::Style::plain : key.tag == "tag:yaml.org,2002:merge");
}

/// Builds a tree from events by recursive descent. Each method starts at the first event of its
/// value and stops at the last.
class Builder {
 public:
  Builder(std::string_view text, Detail detail) : events_(text), detail_(detail) {}
  Builder(const Disguise& disguise, Detail detail)
      : events_(disguise.text), detail_(detail), disguise_(&disguise) {}
  explicit Builder(const Abridged& abridged)
      : events_(abridged.text), detail_(Detail::without_bulk), unconfirmed_(abridged.cuts) {}

  /// Returns nullopt if a schema has an anchor or an unusual key, which only a tree can check, or
  /// if something other than the bulk has been abridged.
  std::optional<Document> build() {
    events_.advance();
    if (events_.advance() == YAML_STREAM_END_EVENT) {
      return Document{.root = std::make_shared<const Node>()};
    }
    events_.advance();
    try {
      document_.root = value(0).node;
    } catch (const NeedsWholeTree&) {
      return std::nullopt;
    }
    events_.advance();
    if (events_.advance() != YAML_STREAM_END_EVENT) {
      fail("a second document starts here; `---` must follow an ordinary line break");
    }
    return unconfirmed_.empty() ? std::optional(std::move(document_)) : std::nullopt;
  }

 private:
  struct NeedsWholeTree : std::exception {};
  using Keys = std::set<const Node*>;

  /// Where `mark` is in the text before it was abridged.
  [[nodiscard]] Mark original(yaml_mark_t mark) const {
    mark.index += characters_cut_;
    return to_mark(mark);
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw SyntaxError(events_.current().start_mark.line, cause);
  }

  void check_depth(std::size_t depth) const {
    if (depth > kMaxNesting) {
      fail(fmt::format("nesting is deeper than the limit of {} levels", kMaxNesting));
    }
  }

  void check_key(const Node& key) const {
    // `{{ x }}` is valid YAML, a mapping whose key is a mapping, so this is where templates end up.
    if (!key.is_scalar()) {
      events_.fail_at(events_.current().start_mark, "a mapping key must be a scalar");
    }
    if (key.text.empty() && key.style == Node::Style::plain) {
      fail("a mapping key is missing");
    }
  }

  Value value(std::size_t depth) {
    const yaml_event_t& event = events_.current();
    if (event.type == YAML_ALIAS_EVENT) {
      return alias(depth);
    }
    const std::string anchor(anchor_of(event));
    anchors_.erase(anchor);  // An alias inside its own anchor must not reach an older one.
    Value result = event.type == YAML_SCALAR_EVENT ? scalar() : collection(depth + 1);
    if (!anchor.empty()) {
      document_.has_anchors = true;
      anchors_[anchor] = result;
    }
    return result;
  }

  Value alias(std::size_t depth) {
    const auto found = anchors_.find(view(events_.current().data.alias.anchor));
    if (found == anchors_.end()) {
      fail(std::string(kUndefinedAlias) +
           ": no anchor before it has its name; quote a value that starts with *");
    }
    Value result = found->second;
    result.end = original(events_.current().end_mark);
    check_depth(depth + result.height);
    document_.alias_nodes += result.size;
    if (document_.alias_nodes > kMaxAliasNodes) {
      fail("alias expansion exceeds the limit of a million nodes");
    }
    return result;
  }

  [[nodiscard]] Value scalar() const {
    constexpr std::size_t kBytesPerNode = 256;
    const yaml_event_t& event = events_.current();
    const auto& data = event.data.scalar;
    auto node = std::make_shared<Node>();
    node->style = style_of(data.style);
    node->begin = original(event.start_mark);
    node->end = original(event.end_mark);
    node->text.assign(reinterpret_cast<const char*>(data.value), data.length);
    node->tag = view(data.tag);
    if (disguise_ != nullptr) {
      disguise_->reveal(*node);
    }
    return {std::move(node), original(event.end_mark), 1 + data.length / kBytesPerNode};
  }

  Value collection(std::size_t depth) {
    check_depth(depth);
    const yaml_event_t& event = events_.current();
    const auto node = std::make_shared<Node>();
    node->begin = original(event.start_mark);
    Value result{.node = node, .height = 1};
    const bool flow = starts_flow(event);
    node->style = flow ? Node::Style::flow : Node::Style::plain;
    if (event.type == YAML_MAPPING_START_EVENT) {
      node->shape = Node::Shape::mapping;
      node->tag = view(event.data.mapping_start.tag);
      read_entries(*node, result, depth);
    } else {
      node->shape = Node::Shape::sequence;
      node->tag = view(event.data.sequence_start.tag);
      while (events_.advance() != YAML_SEQUENCE_END_EVENT) {
        node->items.push_back(adopt(result, value(depth)));
      }
    }
    // libyaml ends a block collection at the next token; it really ends with its last value.
    if (flow) {
      result.end = original(events_.current().end_mark);
    }
    node->end = result.end;
    return result;
  }

  static NodePtr adopt(Value& parent, Value child) {
    parent.size += child.size;
    parent.height = std::max(parent.height, child.height + 1);
    parent.end = child.end;
    return std::move(child.node);
  }

  void read_entries(Node& node, Value& result, std::size_t depth) {
    EntrySet entries(node.entries);
    Keys merged;  // The keys that come from elsewhere, and are meant to give way.
    while (events_.advance() != YAML_MAPPING_END_EVENT) {
      const NodePtr key = adopt(result, value(depth));
      check_key(*key);
      events_.advance();
      if (depth == 1) {
        // With an anchor, an alias could carry an abridged scalar to where it matters.
        is_in_data_ = holds(kDataKeys, key->text) && anchor_of(events_.current()).empty();
      } else if (depth == 2 && is_in_data_) {
        confirm_cut(node.style == Node::Style::flow);
      }
      const bool is_schema = detail_ == Detail::without_bulk && key->text == kSchemaKey;
      NodePtr child = adopt(result, is_schema ? skip_schema(node, depth) : value(depth));
      if (is_merge_key(*key)) {
        merge(*child, entries, merged);
        document_.has_merge_keys = true;
      } else if (auto old = entries.put({key, std::move(child), result.end});
                 old && !merged.contains(old->key.get())) {
        document_.overridden.push_back(*std::move(old));
      }
    }
  }

  // As in kubectl, a merge key also overrides the keys written before it.
  void merge(const Node& source, EntrySet& entries, Keys& merged) const {
    if (source.is_scalar()) {
      fail("the value of a merge key must be a mapping or a list of mappings");
    }
    for (const Entry& entry : source.entries) {
      entries.put(entry);
      merged.insert(entry.key.get());
    }
    std::for_each(source.items.rbegin(), source.items.rend(),
                  [&](const NodePtr& item) { merge(*item, entries, merged); });
  }

  /// Counts the current event if it is an abridged scalar. Only the bulk may have those.
  void confirm_cut(bool is_in_flow) {
    if (!unconfirmed_.empty() && !is_in_flow && is_abridged(events_.current())) {
      characters_cut_ += unconfirmed_.front();
      unconfirmed_ = unconfirmed_.subspan(1);
      document_.is_whole = false;
    }
  }

  Value skip_schema(const Node& parent, std::size_t depth) {
    document_.is_whole = false;
    skip(depth, parent.style == Node::Style::flow);
    return {std::make_shared<const Node>(), original(events_.current().end_mark)};
  }

  void skip(std::size_t depth, bool is_in_flow) {
    const yaml_event_type_t type = events_.current().type;
    if (type == YAML_ALIAS_EVENT || !anchor_of(events_.current()).empty()) {
      throw NeedsWholeTree();
    }
    if (type == YAML_SCALAR_EVENT) {
      confirm_cut(is_in_flow);
      return;
    }
    check_depth(depth + 1);
    const bool is_mapping = type == YAML_MAPPING_START_EVENT;
    const bool is_flow = starts_flow(events_.current());
    const auto end = is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
    const auto first = std::ssize(skipped_keys_);
    for (bool is_key = is_mapping; events_.advance() != end; is_key = is_mapping && !is_key) {
      if (is_key && !is_simple_key(events_.current())) {
        throw NeedsWholeTree();
      }
      if (is_key) {
        skipped_keys_.push_back(
            std::hash<std::string_view>()(view(events_.current().data.scalar.value)));
      }
      skip(depth + 1, is_flow);
    }
    const std::span keys(skipped_keys_.begin() + first, skipped_keys_.end());
    std::ranges::sort(keys);
    if (std::ranges::adjacent_find(keys) != keys.end()) {
      throw NeedsWholeTree();  // A key may be repeated.
    }
    skipped_keys_.erase(skipped_keys_.begin() + first, skipped_keys_.end());
  }

  Events events_;
  Detail detail_;
  const Disguise* disguise_ = nullptr;
  std::span<const std::size_t> unconfirmed_;  ///< The cuts that no event has shown yet.
  std::size_t characters_cut_ = 0;
  bool is_in_data_ = false;
  std::vector<std::size_t> skipped_keys_;  ///< Hashes, for each open mapping of a skipped schema.
  Document document_;
  std::map<std::string, Value, std::less<>> anchors_;
};

template <class Text>
Document build(const Text& text, Detail detail) {
  std::optional<Document> document = Builder(text, detail).build();
  return document ? *std::move(document) : build(text, Detail::everything);
}

/// A short cut. Whatever goes wrong on it, the whole text decides.
std::optional<Document> build_abridged(std::string_view text) {
  const Abridged abridged = abridge(text);
  try {
    return abridged.cuts.empty() ? std::nullopt : Builder(abridged).build();
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
}

}  // namespace

Document parse(std::string_view text, Detail detail) {
  if (auto document = detail == Detail::without_bulk ? build_abridged(text) : std::nullopt) {
    return *std::move(document);
  }
  try {
    return build(text, detail);
  } catch (const SyntaxError&) {
    const std::optional<Disguise> disguised = disguise(text);
    if (!disguised) {
      throw;
    }
    return build(*disguised, detail);
  }
}

std::size_t byte_offset(std::string_view text, Mark mark) {
  std::size_t characters = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (starts_character(text[at]) && characters++ == mark.index) {
      return at;
    }
  }
  return text.size();
}

}  // namespace hookfilter
