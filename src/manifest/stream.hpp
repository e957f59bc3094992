#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

/// The text between two document markers. It may be only comments.
struct Chunk {
  std::string_view text;
  std::size_t line = 1;      ///< Of its first byte, one-based.
  std::string source;        ///< The template that Helm's `# Source:` comment names for it.
  bool is_json = false;      ///< If so, `text` may lack its final line break.
  bool is_vendored = false;  ///< Its file names a source of its own, outside the chart.
};

/// Whether `source` is `CHART/crds/...` or `CHART/charts/SUBCHART/crds/...`. Helm installs those
/// before all else, and never upgrades them. `templates/crds/` is no such folder.
[[nodiscard]] bool is_in_crds_folder(std::string_view source);

/// Cuts decoded text into documents that can be parsed independently, while it is still arriving.
///
/// That needs no parser: YAML forbids a line that starts with a marker inside any value. The
/// `Pulled:` and `Digest:` lines that Helm prints for OCI charts, and `%YAML` lines, are dropped.
class StreamSplitter {
 public:
  /// Returns the documents of `lines` that a marker has ended, and removes them from `lines`.
  /// The next call must start with what is left, and `lines` must end in a line break.
  [[nodiscard]] std::vector<Chunk> take_ended(std::string_view& lines);

  /// Returns all the documents of `lines`, which reach to the end of the stream.
  [[nodiscard]] std::vector<Chunk> take_rest(std::string_view lines);

 private:
  void add(std::string_view text, std::vector<Chunk>& chunks);

  std::size_t line_ = 1;          ///< The number of the first line that is left.
  std::size_t scanned_ = 0;       ///< How many of the bytes that are left hold no marker.
  std::size_t scanned_line_ = 1;  ///< The number of the line after those.
  bool follows_marker_ = false;
  std::string inherited_source_;
  bool is_in_vendored_file_ = false;
};

}  // namespace hookfilter
