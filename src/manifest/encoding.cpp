#include "manifest/encoding.hpp"

#include <utf8.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/splice.hpp"

namespace hookfilter {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[big_endian ? 0 : 1]) << 8U |
                                   static_cast<unsigned char>(bytes[big_endian ? 1 : 0]));
  }
  units.append(bytes.size(), u'\xd800');  // Half a unit is as broken as half a pair.
  std::string text;
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    throw SyntaxError(static_cast<std::size_t>(std::ranges::count(text, '\n')),
                      "binary data, or UTF-16 text that is cut short");
  }
  return text;
}

}  // namespace

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::string_view missing_line_break(std::string_view text, std::string_view line_break) {
  if (text.empty() || text.ends_with('\n')) {
    return {};
  }
  return text.ends_with('\r') ? "\n" : line_break;
}

bool has_odd_break(std::string_view text) {
  return contains(text, "\xc2\x85") || contains(text, "\xe2\x80\xa8") ||
         contains(text, "\xe2\x80\xa9");
}

std::string decode(std::string bytes) {
  if (is_utf16(bytes)) {
    bytes = from_utf16(std::string_view(bytes).substr(2), bytes[0] == '\xfe');
  } else if (bytes.starts_with("\xef\xbb\xbf")) {
    bytes.erase(0, 3);
  }
  bytes += missing_line_break(bytes, line_break_of(bytes));
  return bytes;
}

}  // namespace hookfilter
