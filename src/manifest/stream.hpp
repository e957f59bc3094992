#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace hookfilter {

/// The text between two document markers. It may be only comments.
struct Chunk {
  std::string_view text;
  std::size_t line = 1;     ///< Of its first byte, one-based.
  std::string_view source;  ///< The template that Helm's `# Source:` comment names for it.
  bool is_json = false;     ///< If so, `text` may lack its final line break.
};

/// Cuts decoded text into documents that can be parsed independently, in order.
///
/// That needs no parser: YAML forbids a line that starts with a marker inside any value. The
/// `Pulled:` and `Digest:` lines that Helm prints for OCI charts, and `%YAML` lines, are dropped.
[[nodiscard]] std::vector<Chunk> split_stream(std::string_view text);

}  // namespace hookfilter
