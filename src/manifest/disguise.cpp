#include "manifest/disguise.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "base/text.hpp"
#include "manifest/events.hpp"

namespace hookfilter {
namespace {

/// Up to two of Unicode's noncharacters that `text` neither holds nor spells with an escape.
std::vector<std::string> unused_characters(std::string_view text) {
  const std::string lowered = lower(text);
  std::vector<std::string> unused;
  for (std::uint32_t code = 0xfdd0; code <= 0xfdef && unused.size() < 2; ++code) {
    std::string character;
    utf8::append(code, std::back_inserter(character));
    if (!contains(text, character) && !contains(lowered, fmt::format("u{:x}", code)) &&
        !contains(lowered, fmt::format("u{:08x}", code))) {
      unused.push_back(std::move(character));
    }
  }
  return unused;
}

/// `text` with stand-ins, except for the colons at the ascending character indexes `spared`.
std::string with_stand_ins(std::string_view text, const Disguise& stand_ins,
                           std::span<const std::size_t> spared) {
  std::string result;
  std::size_t index = 0;
  bool starts_escape = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char next = at + 1 < text.size() ? text[at + 1] : '\n';
    starts_escape = text[at] == '\\' && !starts_escape;
    if (starts_escape && next == '\'') {
      result += stand_ins.backslash;
    } else if (text[at] == ':' && (next == ',' || next == ']' || next == '}') &&
               !std::ranges::binary_search(spared, index)) {
      result += stand_ins.colon;
    } else {
      result += text[at];
    }
    index += starts_character(text[at]) ? 1U : 0U;
  }
  return result;
}

}  // namespace

void Disguise::reveal(Node& scalar) const {
  const bool has_escapes = scalar.style == Node::Style::double_quoted;
  scalar.text =
      replace_all(replace_all(scalar.text, backslash, has_escapes ? "" : "\\"), colon, ":");
}

std::optional<Disguise> disguise(std::string_view text) {
  const std::vector<std::string> unused = unused_characters(text);
  if (unused.size() < 2) {
    return std::nullopt;
  }
  Disguise result{.backslash = unused[0], .colon = unused[1]};
  const std::string draft = with_stand_ins(text, result, {});
  if (draft == text) {
    return std::nullopt;
  }
  // A colon that begins a scalar instead of ending one was syntax, as in `{"a":, b: c}`.
  result.text = with_stand_ins(text, result, plain_scalars_starting_with(result.colon, draft));
  return result;
}

}  // namespace hookfilter
