#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "manifest/node.hpp"

namespace hookfilter {

constexpr std::size_t kMaxNesting = 500;
/// How many nodes the aliases of a document may stand for. A long scalar counts as one node for
/// each 256 bytes. Documents with more such nodes than bytes share this limit; see read.cpp.
constexpr std::size_t kMaxAliasNodes = 1'000'000;

/// A fault in one document. The message never quotes the document, which may hold secrets.
class SyntaxError : public Error {
 public:
  SyntaxError(std::size_t line, const std::string& cause) : Error(cause), line_(line) {}

  /// Zero-based, within the document.
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

/// How the cause of a SyntaxError starts if an alias has no anchor.
constexpr std::string_view kUndefinedAlias = "undefined alias";

/// How much of a document becomes a tree. The same documents are refused either way.
enum class Detail : std::uint8_t {
  everything,
  without_bulk,  ///< The schemas of CRDs may be left empty, and long values under `data` cut short.
};

struct Document {
  NodePtr root;                 ///< Null, but never nullptr, for a document without content.
  std::size_t alias_nodes = 0;  ///< How many nodes its aliases stand for.
  bool has_anchors = false;
  bool has_merge_keys = false;
  bool is_whole = true;  ///< False if some bulk was left out.
  /// The entries that a later one with the same key has replaced, in the order of those later ones.
  std::vector<Entry> overridden;
};

/// Parses `text`, which holds at most one YAML document, in UTF-8. Throws SyntaxError.
[[nodiscard]] Document parse(std::string_view text, Detail detail = Detail::everything);

/// The byte offset in `text` of the character that `mark` points at.
[[nodiscard]] std::size_t byte_offset(std::string_view text, Mark mark);

}  // namespace hookfilter
