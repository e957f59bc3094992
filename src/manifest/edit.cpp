#include "manifest/edit.hpp"

#include <algorithm>

#include "manifest/emit.hpp"
#include "manifest/parse.hpp"
#include "manifest/splice.hpp"

namespace hookfilter {
namespace {

/// A text and the tree that it parses to.
struct Draft {
  std::string text;
  Document document;
};

/// Returns whether the proposal for all of `changes` at once means what it should.
bool splice_at_once(Draft& draft, std::span<const Change> changes) {
  NodePtr wanted = draft.document.root;
  Changes effective;
  for (const Change& change : changes) {
    if (NodePtr next = changed(wanted, change); next != wanted) {
      wanted = std::move(next);
      effective.push_back(change);
    }
  }
  std::optional<std::string> proposal = splice(draft.text, *draft.document.root, effective);
  if (!proposal) {
    return false;
  }
  try {
    Document document = parse(*proposal);
    if (!same_values(*document.root, *wanted) ||
        document.overridden.size() > draft.document.overridden.size()) {
      return false;
    }
    draft = {*std::move(proposal), std::move(document)};
    return true;
  } catch (const SyntaxError&) {
    return false;
  }
}

/// Changes that get in each other's way are made one half after the other.
bool splice_all(Draft& draft, std::span<const Change> changes) {
  const std::size_t half = changes.size() / 2;
  return splice_at_once(draft, changes) || (half > 0 && splice_all(draft, changes.first(half)) &&
                                            splice_all(draft, changes.subspan(half)));
}

}  // namespace

Text edit(const Object& object, const Changes& changes) {
  if (changes.empty()) {
    return {.tail = object.text};
  }
  const bool only_metadata = std::ranges::all_of(
      changes, [](const Change& change) { return change.path.front() == "metadata"; });
  const std::string_view part = only_metadata ? object.metadata_text : object.text;
  const auto begin = static_cast<std::size_t>(part.data() - object.text.data());
  if (Draft draft{std::string(part), parse(part)}; splice_all(draft, changes)) {
    return {.head = std::string(object.text.substr(0, begin)).append(draft.text),
            .tail = object.text.substr(begin + part.size())};
  }
  return {.head = rewrite(object.text, *changed(parse(object.text).root, changes))};
}

std::string without_repeated_keys(std::string_view text) {
  const Document document = parse(text);
  if (document.overridden.empty()) {
    return std::string(text);
  }
  try {
    std::string proposal = cut_entries(text, *document.root, document.overridden);
    if (const Document result = parse(proposal);
        result.overridden.empty() && canonical(*result.root) == canonical(*document.root)) {
      return proposal;
    }
  } catch (const SyntaxError&) {
    // The cut has broken the text, as when it removes the anchor of an alias.
  }
  return rewrite(text, *document.root);
}

std::string rewrite(std::string_view old_text, const Node& root) {
  // Whole lines before the root can only be comments, `# Source:` among them.
  const Mark begin = parse(old_text, Detail::without_bulk).root->begin;
  const std::string_view before = old_text.substr(0, byte_offset(old_text, begin));
  return std::string(before.substr(0, before.rfind('\n') + 1)) + emit(root);
}

std::vector<std::string_view> stream_pieces(std::span<const Text> documents) {
  std::vector<std::string_view> pieces;
  pieces.reserve(documents.size() * 3);
  for (const auto& [head, tail] : documents) {
    const bool crlf = line_break_of(head.empty() ? tail : head) == "\r\n";
    pieces.insert(pieces.end(), {crlf ? "---\r\n" : "---\n", head, tail});
  }
  return pieces;
}

std::string stream_text(std::span<const Text> documents) {
  std::string text;
  for (const std::string_view piece : stream_pieces(documents)) {
    text += piece;
  }
  return text;
}

}  // namespace hookfilter
