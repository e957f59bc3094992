#pragma once

#include <string>

namespace hookfilter {

/// Turns a file's bytes into UTF-8 without a byte order mark, ending in a line break as kubectl
/// would end it. UTF-16 needs its mark. Throws SyntaxError for broken UTF-16; broken UTF-8 is left
/// for the parser to find.
[[nodiscard]] std::string decode(std::string bytes);

}  // namespace hookfilter
