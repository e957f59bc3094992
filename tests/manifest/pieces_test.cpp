#include "manifest/pieces.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

namespace hookfilter {
namespace {

using namespace std::string_literals;

/// The pieces are read only at the end, as another thread might.
template <class Input>
std::string pieces_of(Input&& input) {
  std::vector<Piece> pieces;
  cut(std::forward<Input>(input), [&](Piece piece) { pieces.push_back(std::move(piece)); });
  std::string text;
  for (const Piece& piece : pieces) {
    text += fmt::format("{} <{}>", piece.location(0).str(), piece.chunk.text);
  }
  return text;
}

InputStream in_steps(std::string_view bytes, std::size_t step) {
  return {.name = "test", .read = [=](std::span<char> room) mutable {
            const std::size_t size = bytes.copy(room.data(), std::min(step, room.size()));
            bytes.remove_prefix(size);
            return size;
          }};
}

}  // namespace

TEST_CASE("how the bytes arrive makes no difference to the documents") {
  for (const std::string& bytes : {
           "# Source: a/crds/b\na: 1\n---\nb: 2\n--- # c\n----\n...\n--- {\"d\": 4}"s,
           "\xef\xbb\xbf---\r\na: 1\r\n---\r\nb: 2"s,
           "\xef\xbb\xbfPulled: x\n{\"a\": 1}\n{\"b\": 2}\n---"s,
           "a: 1\r---\rb: 2\r"s,
           "\xff\xfe-\0-\0-\0\n\0a\0\n\0-\0-\0-\0\n\0b\0"s,
       }) {
    for (std::size_t step = 1; step <= bytes.size(); ++step) {
      CHECK(pieces_of(in_steps(bytes, step)) == pieces_of(InputFile{"test", bytes}));
    }
  }
}

TEST_CASE("documents stay whole while the input outgrows its buffers") {
  std::string bytes;
  for (std::size_t size = 1; bytes.size() < 20'000'000; size = size * 3 / 2 + 1) {
    bytes += fmt::format("---\na: {}\n", std::string(size, 'x'));
  }
  const bool is_same = pieces_of(in_steps(bytes, 50'000)) == pieces_of(InputFile{"test", bytes});
  CHECK(is_same);
}

}  // namespace hookfilter
