#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

constexpr std::string_view kSchemaKey = "openAPIV3Schema";
/// Keys of a document's root whose values planning does not look at.
constexpr std::array<std::string_view, 2> kDataKeys{"data", "binaryData"};
/// What an abridged scalar starts with: a noncharacter that the original text lacks.
constexpr std::string_view kCutSign = "\xef\xb7\x90";

/// A copy of a document without the long scalars of its schemas and its data, which are half of a
/// large chart. Only characters that cannot be wrong in such a scalar are cut, and every line break
/// stays.
///
/// The scalars are found by their looks. The copy stands for the original only once libyaml has
/// confirmed each cut, by finding there, outside any brackets, a scalar that starts with kCutSign
/// and has no quotes.
struct Abridged {
  std::string text;
  std::vector<std::size_t> cuts;  ///< How many characters shorter each has made the text.
};

/// Has no cuts if there is nothing to cut.
[[nodiscard]] Abridged abridge(std::string_view text);

}  // namespace hookfilter
