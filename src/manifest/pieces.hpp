#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "manifest/object.hpp"
#include "manifest/parse.hpp"
#include "manifest/stream.hpp"

namespace hookfilter {

/// The bytes of one input, and what to call it in messages.
struct InputFile {
  std::string name;
  std::string bytes;
};

/// An input whose bytes are still to come.
struct InputStream {
  std::string name;
  std::size_t expected_size = 0;  ///< 0 if it is not known.
  /// Fills the start of its argument and returns how much of it; 0 at the end.
  std::function<std::size_t(std::span<char>)> read;
};

/// One document that is yet to be parsed.
struct Piece {
  std::shared_ptr<const std::string> storage;  ///< Keeps the chunk's text alive.
  std::string file;
  Chunk chunk;

  /// `line` is zero-based, within the document.
  [[nodiscard]] Location location(std::size_t line) const;

  /// Throws `error` again, as an Error that says where it is in the file.
  [[noreturn]] void fail(const SyntaxError& error) const;
};

using TakePiece = std::function<void(Piece)>;

/// Decodes an input and gives each of its documents to `take`, in order. Throws an Error.
void cut(InputFile file, const TakePiece& take);

/// The same, but a document is given as soon as it has arrived. How the bytes are spread over the
/// reads makes no difference to the documents.
void cut(const InputStream& stream, const TakePiece& take);

}  // namespace hookfilter
