#include "manifest/feed.hpp"

#include <algorithm>

namespace hookfilter {
namespace {

/// How much is checked at once, and how much libyaml decodes between two runs.
constexpr std::size_t kBlock = 64;

/// Without branches, so that compilers vectorize it.
bool is_printable_ascii(const char* block) {
  unsigned char others = 0;
  for (std::size_t i = 0; i < kBlock; ++i) {
    const auto above_space = static_cast<unsigned char>(block[i] - ' ');
    others |= static_cast<unsigned char>(static_cast<int>(above_space > '~' - ' ') &
                                         static_cast<int>(block[i] != '\n'));
  }
  return others == 0;
}

}  // namespace

Feed::Feed(yaml_parser_t& parser, std::string_view text) : parser_(parser), rest_(text) {
  yaml_parser_set_input(&parser, &Feed::read, this);
  yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
}

int Feed::read(void* self, unsigned char* raw, std::size_t room, std::size_t* size) {
  static const bool knows_buffer = std::string_view(yaml_get_version_string()).starts_with("0.2.");
  Feed& feed = *static_cast<Feed*>(self);
  // Part of a character may still wait in the raw buffer, and nothing may overtake it.
  if (knows_buffer && raw == feed.parser_.raw_buffer.start) {
    feed.copy_ascii_run();
  }
  *size = feed.rest_.copy(reinterpret_cast<char*>(raw), std::min(room, kBlock));
  feed.rest_.remove_prefix(*size);
  return 1;
}

void Feed::copy_ascii_run() {
  // Half of the buffer stays free for what libyaml decodes next. A byte stays in `rest_`, since a
  // read that gives nothing would be the end of the input.
  auto& buffer = parser_.buffer;
  const std::size_t limit =
      std::min(static_cast<std::size_t>(buffer.end - buffer.last) / 2, rest_.size());
  std::size_t size = 0;
  while (size + kBlock < limit && is_printable_ascii(rest_.data() + size)) {
    size += kBlock;
  }
  buffer.last += rest_.copy(reinterpret_cast<char*>(buffer.last), size);
  parser_.unread += size;
  parser_.offset += size;
  rest_.remove_prefix(size);
}

}  // namespace hookfilter
