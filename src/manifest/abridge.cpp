#include "manifest/abridge.hpp"

#include <algorithm>
#include <cstring>

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// One line with its line break. A default one stands for the end of the text.
struct Line {
  std::string_view text;
  std::size_t indent = 0;

  [[nodiscard]] std::string_view content() const {
    return text.substr(indent, text.size() - indent - 1);
  }
  [[nodiscard]] bool is_empty() const { return text.size() == 1; }
};

/// The first line, unless it lacks its line break.
Line whole_line(std::string_view text) {
  const std::string_view line = text.substr(0, text.find('\n') + 1);
  return {line, line.empty() ? 0 : std::strspn(line.data(), " ")};
}

/// Whether each character is only text in a block scalar; or if `is_plain`, in a plain one too.
bool is_prose(std::string_view text, bool is_plain) {
  const auto is_other = [](char c) { return static_cast<unsigned char>(c - ' ') > '~' - ' '; };
  constexpr std::size_t kBlock = 16;
  unsigned char others = 0;
  std::string_view rest = text;
  for (; rest.size() >= kBlock; rest.remove_prefix(kBlock)) {
    for (std::size_t i = 0; i < kBlock; ++i) {  // A loop that compilers vectorize.
      others |= static_cast<unsigned char>(is_other(rest[i]));
    }
  }
  return others == 0 && std::ranges::none_of(rest, is_other) &&
         !(is_plain && (contains(text, ":") || contains(text, "#")));
}

/// The bytes from `begin` up to `end`, which is the end of a line. There may be no lines.
struct Prose {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::size_t lines = 0;
};

/// Adds to `prose` the lines after it that are indented by at least `indent`.
Prose extended(Prose prose, std::string_view text, std::size_t indent, bool is_plain) {
  for (Line line = whole_line(text.substr(prose.end));
       line.is_empty() || (line.indent >= indent && is_prose(line.content(), is_plain));
       line = whole_line(text.substr(prose.end))) {
    prose.end += line.text.size();
    ++prose.lines;
  }
  return prose;
}

bool opens_bulk(const Line& line) {
  const std::string_view key = line.content().substr(0, line.content().size() - 1);
  return line.content().ends_with(':') &&
         (key == kSchemaKey || (line.indent == 0 && holds(kDataKeys, key)));
}

/// What can be cut from the value of `line`, which ends at `next` in `text`.
Prose prose_of(const Line& line, std::string_view text, std::size_t next) {
  constexpr std::size_t kWorthCutting = 24;
  const std::size_t colon = line.content().find(':');
  if (colon == std::string_view::npos || !is_alphanumeric(line.content().front()) ||
      !line.content().substr(colon).starts_with(": ")) {
    return {};
  }
  const std::string_view value = line.content().substr(colon + 2);
  if (value == "|-" || value == "|" || value == ">-" || value == ">") {
    const Line first = whole_line(text.substr(next));
    const bool is_content = first.indent > line.indent && !first.content().empty();
    return is_content ? extended({next + first.indent, next}, text, first.indent, false) : Prose{};
  }
  const bool is_plain =
      value.size() >= kWorthCutting && is_alphanumeric(value.front()) && is_prose(value, true);
  return is_plain ? extended({next - 1 - value.size(), next, 1}, text, line.indent + 1, true)
                  : Prose{};
}

}  // namespace

Abridged abridge(std::string_view text) {
  Abridged result;
  if (contains(text, kCutSign)) {
    return result;
  }
  constexpr std::size_t kOutside = std::string_view::npos;
  std::size_t bulk_indent = kOutside;
  std::size_t value_indent = kOutside;  // Of a line with a value, which deeper lines continue.
  std::size_t copied = 0;
  std::size_t at = 0;
  for (Line line = whole_line(text); !line.text.empty(); line = whole_line(text.substr(at))) {
    at += line.text.size();
    if (line.is_empty() || line.indent > value_indent) {
      continue;
    }
    value_indent =
        bulk_indent < line.indent && !line.content().ends_with(':') ? line.indent : kOutside;
    if (line.indent <= bulk_indent) {
      bulk_indent = opens_bulk(line) ? line.indent : kOutside;
    } else if (const Prose prose = prose_of(line, text, at); prose.lines > 0) {
      result.text.reserve(text.size());
      result.text.append(text, copied, prose.begin - copied)
          .append(kCutSign)
          .append(prose.lines, '\n');
      result.cuts.push_back(prose.end - prose.begin - 1 - prose.lines);
      copied = at = prose.end;
    }
  }
  if (!result.cuts.empty()) {
    result.text.append(text, copied);
  }
  return result;
}

}  // namespace hookfilter
