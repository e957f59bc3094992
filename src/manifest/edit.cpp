#include "manifest/edit.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"
#include "manifest/splice.hpp"

namespace hookfilter {
namespace {

std::optional<std::string> splice_all(std::string_view original, const Changes& changes) {
  std::string text(original);
  try {
    NodePtr root = parse(text).root;
    for (const Change& change : changes) {
      const NodePtr wanted = changed(root, change);
      if (wanted == root) {
        continue;
      }
      std::optional<std::string> proposal = splice(text, *root, change);
      if (!proposal) {
        return std::nullopt;
      }
      text = *std::move(proposal);
      root = parse(text).root;
      if (!same_values(*root, *wanted)) {
        return std::nullopt;
      }
    }
  } catch (const SyntaxError&) {
    return std::nullopt;
  }
  return text;
}

}  // namespace

Text edit(const Object& object, const Changes& changes) {
  if (changes.empty()) {
    return {.tail = object.text};
  }
  const bool only_metadata = std::ranges::all_of(
      changes, [](const Change& change) { return change.path.front() == "metadata"; });
  const std::size_t size = only_metadata ? object.head_size : object.text.size();
  if (auto head = splice_all(object.text.substr(0, size), changes)) {
    return {.head = *std::move(head), .tail = object.text.substr(size)};
  }
  return {.head = rewrite(object.text, *changed(parse(object.text).root, changes))};
}

std::string rewrite(std::string_view old_text, const Node& root) {
  // Whole lines before the root can only be comments, `# Source:` among them.
  const Mark begin = parse(old_text, Detail::without_schemas).root->begin;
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
