#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

/// One way to read a text: with some encoding undone, and the place of each byte in the original.
struct DecodedText {
  /// The bytes of the original from `begin` up to `end`.
  struct Origin {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  std::string text;
  std::vector<Origin> origins;  ///< One for each byte of `text`.
};

/// `text` as it is, and with up to two of the encodings undone in which a password commonly stands:
/// those of URLs, JSON, XML, YAML, SQL and the shell, and base64 at any offset.
[[nodiscard]] std::vector<DecodedText> readings_of(std::string_view text);

}  // namespace hookfilter
