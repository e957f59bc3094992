#include "manifest/pieces.hpp"

#include <fmt/format.h>

#include <utility>

#include "base/buffer.hpp"
#include "manifest/encoding.hpp"
#include "manifest/json.hpp"
#include "manifest/splice.hpp"

namespace hookfilter {
namespace {

/// Past this much, the rest is cut only once it has ended. An endless input thus meets its size
/// limit before its parsed objects fill the memory.
constexpr std::size_t kMostCutEarly = std::size_t{16} << 20U;

void hand_over(std::vector<Chunk> chunks, const std::shared_ptr<const std::string>& storage,
               const std::string& file, const TakePiece& take) {
  for (Chunk& chunk : chunks) {
    Piece piece{storage, file, std::move(chunk)};
    if (const std::string_view json = piece.chunk.text; piece.chunk.is_json) {
      piece.storage = std::make_shared<const std::string>(
          json_as_yaml(json).value_or(std::string(json)) + (json.ends_with('\n') ? "" : "\n"));
      piece.chunk.text = *piece.storage;
    }
    take(std::move(piece));
  }
}

}  // namespace

Location Piece::location(std::size_t line) const {
  return {file, chunk.line + line, chunk.source, chunk.is_vendored};
}

void Piece::fail(const SyntaxError& error) const {
  throw Error(fmt::format("{}: {}", location(error.line()).str(), error.what()));
}

void cut(InputFile file, const TakePiece& take) {
  std::shared_ptr<const std::string> text;
  try {
    text = std::make_shared<const std::string>(decode(std::move(file.bytes)));
  } catch (const SyntaxError& error) {
    Piece{.file = file.name}.fail(error);
  }
  hand_over(StreamSplitter().take_rest(*text), text, file.name, take);
}

void cut(const InputStream& stream, const TakePiece& take) {
  Buffer buffer(stream.expected_size);
  StreamSplitter splitter;
  std::string_view line_break;  // Set once a line has gone to the splitter.
  std::size_t total = 0;
  for (std::size_t got = buffer.fill(stream.read); got > 0; got = buffer.fill(stream.read)) {
    total += got;
    const std::string_view pending = buffer.pending();
    if (total > kMostCutEarly || (line_break.empty() && is_utf16(pending))) {
      continue;
    }
    const std::size_t old_size = pending.size() - got;
    const std::size_t last_break = pending.substr(old_size).rfind('\n');
    if (last_break == std::string_view::npos) {
      continue;
    }
    std::string_view lines = pending.substr(0, old_size + last_break + 1);
    line_break = line_break.empty() ? line_break_of(lines) : line_break;
    hand_over(splitter.take_ended(lines), buffer.storage(), stream.name, take);
    buffer.consume(static_cast<std::size_t>(lines.data() - pending.data()));
  }
  if (line_break.empty()) {
    cut(InputFile{stream.name, buffer.release()}, take);
    return;
  }
  buffer.append(missing_line_break(buffer.pending(), line_break));
  hand_over(splitter.take_rest(buffer.pending()), buffer.storage(), stream.name, take);
}

}  // namespace hookfilter
