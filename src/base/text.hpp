#pragma once

#include <algorithm>
#include <charconv>
#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

[[nodiscard]] std::string_view trim(std::string_view text);

/// These change ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower(std::string_view text);
[[nodiscard]] std::string upper(std::string_view text);

[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

[[nodiscard]] constexpr bool is_alphanumeric(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Whether a byte of UTF-8 is the first of its character.
[[nodiscard]] constexpr bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
}

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Whether `values` holds an element equal to `value`.
template <class Range, class T>
[[nodiscard]] constexpr bool holds(const Range& values, const T& value) {
  return std::find(std::begin(values), std::end(values), value) != std::end(values);
}

/// The first line of `text` with its line break, if it has one.
[[nodiscard]] inline std::string_view first_line(std::string_view text) {
  const std::size_t end = text.find('\n');
  return end == std::string_view::npos ? text : text.substr(0, end + 1);
}

/// Splits at each `separator`. Empty parts are kept, so the result is never empty.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator);

[[nodiscard]] std::string replace_all(std::string_view text, std::string_view from,
                                      std::string_view to);

/// "1 object", "2 objects".
[[nodiscard]] std::string count_of(std::size_t count, std::string_view noun);

/// "a, b and 3 more": at most `limit` names, then the number of the rest.
[[nodiscard]] std::string some_of(std::span<const std::string> names, std::size_t limit);

/// Makes control characters visible, so that users' text cannot break a line or drive a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// How many characters have to be added, removed or replaced to turn `a` into `b`.
[[nodiscard]] std::size_t edit_distance(std::string_view a, std::string_view b);

/// The candidate with the smallest edit distance to `word`. There must be at least one.
[[nodiscard]] std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// `word` as one word of a POSIX shell command, quoted only if it must be.
[[nodiscard]] std::string shell_word(std::string_view word);

/// Two lower-case digits for each byte.
[[nodiscard]] std::string to_hex(std::string_view bytes);

/// `text` with `%XX` for each byte that a URL does not allow everywhere.
[[nodiscard]] std::string percent_encoded(std::string_view text);

/// Eight hex digits that depend on `text` alone. Not cryptographic. Names in users' clusters and
/// directories are built from it, so it must never change.
[[nodiscard]] std::string digest(std::string_view text);

/// Returns nullopt unless all of `text` is a decimal, optionally signed, that fits a T.
template <std::integral T>
[[nodiscard]] std::optional<T> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) {
    text.remove_prefix(1);
  }
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) {
    return std::nullopt;
  }
  return value;
}

}  // namespace hookfilter
