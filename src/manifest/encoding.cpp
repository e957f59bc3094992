#include "manifest/encoding.hpp"

#include <algorithm>
#include <string_view>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/splice.hpp"

namespace hookfilter {
namespace {

void append_utf8(std::string& out, char32_t code) {
  const auto put = [&](char32_t byte) { out += static_cast<char>(byte); };
  const auto put_bits = [&](unsigned shift) { put(0x80U | ((code >> shift) & 0x3fU)); };
  if (code < 0x80) {
    put(code);
    return;
  }
  if (code < 0x800) {
    put(0xc0U | (code >> 6U));
  } else if (code < 0x10000) {
    put(0xe0U | (code >> 12U));
    put_bits(6);
  } else {
    put(0xf0U | (code >> 18U));
    put_bits(12);
    put_bits(6);
  }
  put_bits(0);
}

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string out;
  out.reserve(bytes.size() / 2 + 2);
  const auto require = [&](bool holds) {
    if (!holds) {
      throw SyntaxError(static_cast<std::size_t>(std::ranges::count(out, '\n')),
                        "binary data, or UTF-16 text that is cut short");
    }
  };
  const auto next_unit = [&]() -> char32_t {
    require(bytes.size() >= 2);
    const char32_t first = static_cast<unsigned char>(bytes[0]);
    const char32_t second = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  while (!bytes.empty()) {
    char32_t code = next_unit();
    if (code >= 0xd800 && code < 0xe000) {
      const char32_t low = next_unit();
      require(code < 0xdc00 && low >= 0xdc00 && low < 0xe000);
      code = 0x10000 + ((code - 0xd800) << 10U) + (low - 0xdc00);
    }
    append_utf8(out, code);
  }
  return out;
}

}  // namespace

bool has_odd_break(std::string_view text) {
  return contains(text, "\xc2\x85") || contains(text, "\xe2\x80\xa8") ||
         contains(text, "\xe2\x80\xa9");
}

std::string decode(std::string bytes) {
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = from_utf16(std::string_view(bytes).substr(2), bytes[0] == '\xfe');
  } else if (bytes.starts_with("\xef\xbb\xbf")) {
    bytes.erase(0, 3);
  }
  if (!contains(bytes, "\n")) {
    std::ranges::replace(bytes, '\r', '\n');  // Classic Mac OS; YAML reads both alike.
  }
  if (!bytes.empty() && !bytes.ends_with('\n')) {
    bytes += bytes.ends_with('\r') ? "\n" : line_break_of(bytes);
  }
  return bytes;
}

}  // namespace hookfilter
