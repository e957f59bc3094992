#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The generated parts of one value, such as the password in `postgres://app:hT5x@db/shop`.
namespace hookfilter {

/// A part of a text that is new at each render.
struct GeneratedSpan {
  std::size_t begin = 0;
  std::size_t size = 0;
  bool is_wild = false;  ///< It can hold any character, as from `randAscii`.

  [[nodiscard]] std::size_t end() const { return begin + size; }
  [[nodiscard]] std::string_view in(std::string_view text) const {
    return text.substr(begin, size);
  }
};

/// The parts of `text` that its `second` render does not share, in order. A text that is generated
/// as a whole is one blank. One that is only shuffled, as Helm's `keys` does it, has none.
[[nodiscard]] std::vector<GeneratedSpan> blanks_in(std::string_view text, std::string_view second);

/// For each blank of `text`, what stood in its place in `previous`, if that place can be found. The
/// text around the blanks may have changed since.
[[nodiscard]] std::vector<std::optional<std::string>> recall(std::string_view text,
                                                             std::span<const GeneratedSpan> blanks,
                                                             std::string_view previous);

/// The position of `part` in `text`, where it is not the middle of a longer word; or npos.
[[nodiscard]] std::size_t find_whole(std::string_view text, std::string_view part);

/// Whether `text` has a certificate or a key in PEM.
[[nodiscard]] bool has_pem(std::string_view text);

}  // namespace hookfilter
