#pragma once

#include <string>
#include <string_view>

namespace hookfilter {

/// Turns a file's bytes into UTF-8 without a byte order mark, ending in a line break as kubectl
/// would end it. UTF-16 needs its mark. Throws SyntaxError for broken UTF-16; broken UTF-8 is left
/// for the parser to find.
[[nodiscard]] std::string decode(std::string bytes);

/// Whether `bytes` start with a byte order mark of UTF-16.
[[nodiscard]] bool is_utf16(std::string_view bytes);

/// What to append so that `text`, whose lines end in `line_break`, ends in one too.
[[nodiscard]] std::string_view missing_line_break(std::string_view text,
                                                  std::string_view line_break);

/// Whether `text` has a line break of YAML 1.1 that other readers take for text: NEL, LS or PS.
[[nodiscard]] bool has_odd_break(std::string_view text);

}  // namespace hookfilter
