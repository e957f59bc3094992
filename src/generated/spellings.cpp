#include "generated/spellings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>

#include "base/base64.hpp"
#include "base/crypto.hpp"
#include "base/text.hpp"

namespace hookfilter {
namespace {

/// As Go writes the inside of a JSON string. `toJson` escapes what HTML would read, too.
std::string json_escaped(std::string_view text, std::string_view more) {
  std::string result;
  for (const char c : text) {
    if (const std::size_t at = std::string_view("\"\\\n\r\t").find(c);
        at != std::string_view::npos) {
      result.append(1, '\\').append(1, "\"\\nrt"[at]);
    } else if (static_cast<unsigned char>(c) < ' ' || more.find(c) != std::string_view::npos) {
      result += fmt::format("\\u{:04x}", int{c});
    } else {
      result += c;
    }
  }
  return result;
}

std::string html_escaped(std::string_view text) {
  std::string result = replace_all(text, "&", "&amp;");
  for (const auto& [plain, entity] :
       {std::pair{"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {"\"", "&#34;"}}) {
    result = replace_all(result, plain, entity);
  }
  return result;
}

struct Encoding {
  /// An escape leaves most characters as they are.
  enum class Sort : std::uint8_t { escape, recoding, digest };

  Sort sort;
  std::string (*apply)(std::string_view);
};

using Sort = Encoding::Sort;

constexpr std::array kEncodings{
    Encoding{Sort::recoding, to_base64},
    Encoding{Sort::recoding, to_hex},
    Encoding{Sort::recoding, upper},
    Encoding{Sort::recoding, lower},
    Encoding{Sort::digest, [](std::string_view text) { return to_hex(sha1(text)); }},
    Encoding{Sort::digest, [](std::string_view text) { return to_hex(sha256(text)); }},
    Encoding{Sort::digest, [](std::string_view text) { return to_hex(sha512(text)); }},
    Encoding{Sort::escape, percent_encoded},
    Encoding{Sort::escape,
             [](std::string_view text) { return replace_all(percent_encoded(text), "%20", "+"); }},
    Encoding{Sort::escape, [](std::string_view text) { return json_escaped(text, ""); }},
    Encoding{Sort::escape, [](std::string_view text) { return json_escaped(text, "<>&"); }},
    Encoding{Sort::escape, html_escaped},
    Encoding{Sort::escape, [](std::string_view text) { return replace_all(text, "'", "''"); }},
    Encoding{Sort::escape, [](std::string_view text) { return replace_all(text, "'", R"('\'')"); }},
    Encoding{Sort::escape,
             [](std::string_view text) { return replace_all(text, "'", R"('"'"')"); }},
    Encoding{Sort::escape, [](std::string_view text) { return replace_all(text, "$", "$$"); }},
};

Samples encoded(const Samples& value, const Encoding& encoding) {
  Samples result(value.size());
  std::ranges::transform(value, result.begin(), encoding.apply);
  return result;
}

}  // namespace

std::map<Samples, bool> spellings_of(const Samples& value) {
  // Or each of two values that differ only in case would be made from the other.
  const bool is_upper =
      std::ranges::all_of(value, [](std::string_view text) { return upper(text) == text; });
  std::map<Samples, bool> spellings{{value, false}};
  for (const Encoding& first : kEncodings) {
    const bool is_digest = first.sort == Sort::digest;
    if (is_upper && first.apply == lower) {
      continue;
    }
    const auto [once, is_new] = spellings.emplace(encoded(value, first), is_digest);
    for (const Encoding& second : kEncodings) {
      const bool is_usual =
          first.sort == Sort::escape || second.sort == Sort::escape || second.apply == to_base64;
      if (is_new && is_usual && second.apply != lower) {
        spellings.emplace(encoded(once->first, second), is_digest || second.sort == Sort::digest);
      }
    }
  }
  return spellings;
}

}  // namespace hookfilter
