#include "manifest/stream.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "manifest/encoding.hpp"
#include "manifest/json.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
constexpr std::string_view kSourceComment = "# Source: ";

/// How many bytes of `line` are a document marker: all if nothing follows it, none if it has none.
std::size_t marker_length(std::string_view line) {
  // Files that were joined with `cat` bring their byte order marks along.
  const std::size_t start = line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  const std::string_view marker = line.substr(start, 3);
  if (marker != "---" && marker != "...") {
    return 0;
  }
  const std::size_t end = start + marker.size();
  const std::size_t rest = line.find_first_not_of(" \t\r\n", end);
  if (rest == std::string_view::npos) {
    return line.size();
  }
  return rest > end || line[end] == '#' ? rest : 0;  // kubectl takes `---#` as well.
}

bool is_noise(std::string_view line) {
  // A quote or a bracket would be the end of a value that continues at the start of a line.
  return (line.starts_with("Pulled: ") || line.starts_with("Digest: ") ||
          line.starts_with("%YAML ")) &&
         first_line(line).find_first_of("\"']}") == std::string_view::npos;
}

/// Helm prints its noise before a chart, so in a joined stream it also trails the previous one.
void drop_noise(Chunk& chunk) {
  std::string_view& text = chunk.text;
  while (text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  for (; is_noise(text); ++chunk.line) {
    text.remove_prefix(first_line(text).size());
  }
  while (text.size() > 1) {
    const std::size_t last = text.rfind('\n', text.size() - 2) + 1;
    if (!is_noise(text.substr(last))) {
      break;
    }
    text = text.substr(0, last);
  }
}

/// The comments that a chunk starts with, and what follows them.
struct Preamble {
  std::string_view source;       ///< Of the first such comment that names a file.
  std::string_view last_source;  ///< Of the last, which may be the file's own.
  std::string_view content;
};

Preamble read_preamble(std::string_view text) {
  Preamble preamble{.content = text};
  while (!preamble.content.empty()) {
    const std::string_view line = first_line(preamble.content);
    const std::string_view words = trim(line);
    if (words.starts_with(kSourceComment)) {
      // Helm's comment comes first. A chart's file may have one too, often with an address.
      preamble.last_source = trim(words.substr(kSourceComment.size()));
      if (preamble.source.empty() && !contains(preamble.last_source, "://")) {
        preamble.source = preamble.last_source;
      }
    } else if (!words.empty() && !words.starts_with('#')) {
      break;
    }
    preamble.content.remove_prefix(line.size());
  }
  return preamble;
}

std::string_view chart_of(std::string_view source) { return source.substr(0, source.find('/')); }

/// Whether `source` is a comment of the file `outer` from crds/, and not one of Helm's. Such a file
/// is often the render of some other chart.
bool is_inner_source(std::string_view source, std::string_view outer, std::string_view content) {
  return is_in_crds_folder(outer) && !is_in_crds_folder(source) &&
         chart_of(source) != chart_of(outer) &&
         (content.empty() || contains(content, "CustomResourceDefinition"));
}

/// Finds the lines that may be markers, counting the lines on the way.
class LineScanner {
 public:
  /// Starts at `offset`, where the line `number` begins.
  LineScanner(std::string_view text, std::size_t offset, std::size_t number)
      : text_(text), at_(offset), number_(number) {}

  [[nodiscard]] bool at_end() const { return at_ >= text_.size(); }
  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] std::size_t number() const { return number_; }

  /// Moves to the start of the next line that begins as a marker does.
  void advance() {
    while (!at_end()) {
      skip_blocks();
      for (const std::size_t end = std::min(at_ + kBlock, text_.size()); at_ < end;) {
        if (text_[at_++] != '\n') {
          continue;
        }
        ++number_;
        if (!at_end() && may_start_marker(text_[at_]) != 0) {
          return;
        }
      }
    }
  }

 private:
  static constexpr std::size_t kBlock = 64;

  static unsigned char may_start_marker(char c) {
    return static_cast<unsigned char>(static_cast<int>(c == '-') | static_cast<int>(c == '.') |
                                      static_cast<int>(c == kByteOrderMark.front()));
  }

  // Every parse waits for this, so the inner loop is one that compilers vectorize.
  void skip_blocks() {
    for (; at_ + kBlock < text_.size(); at_ += kBlock) {
      const char* block = text_.data() + at_;
      unsigned char lines = 0;
      unsigned char hits = 0;
      for (std::size_t i = 0; i < kBlock; ++i) {
        const auto is_break = static_cast<unsigned char>(block[i] == '\n');
        lines = static_cast<unsigned char>(lines + is_break);
        hits = static_cast<unsigned char>(hits | (is_break & may_start_marker(block[i + 1])));
      }
      if (hits != 0) {
        return;
      }
      number_ += lines;
    }
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t number_;
};

}  // namespace

bool is_in_crds_folder(std::string_view source) {
  const std::vector<std::string_view> parts = split(source, '/');
  std::size_t folder = 1;
  while (folder < parts.size() && parts[folder] == "charts") {
    folder += 2;
  }
  return folder + 1 < parts.size() && parts[folder] == "crds";
}

void StreamSplitter::add(std::string_view text, std::vector<Chunk>& chunks) {
  Chunk chunk{text, line_};
  drop_noise(chunk);
  if (chunk.text.empty()) {
    return;
  }
  const auto [source, last_source, content] = read_preamble(chunk.text);
  const bool inherits = source.empty() || is_inner_source(source, inherited_source_, content);
  chunk.source = inherits ? inherited_source_ : source;
  chunk.is_vendored =
      last_source.empty() ? is_in_vendored_file_ : chart_of(last_source) != chart_of(chunk.source);
  // Helm prints a file from crds/ as it is, so one comment heads all of its documents.
  inherited_source_ = content.empty() || contains(chunk.source, "/crds/") ? chunk.source : "";
  is_in_vendored_file_ = chunk.is_vendored && !inherited_source_.empty();

  std::vector<std::string_view> objects = json_objects(chunk.text);
  if (!objects.empty() && follows_marker_ && has_odd_break(chunk.text)) {
    objects.clear();  // After a marker kubectl reads it as YAML, and here the two differ.
  }
  // JSON that YAML can read where it stands keeps the white space around it.
  if (objects.empty() || (objects.size() == 1 && !contains(chunk.text, "\t"))) {
    chunk.is_json = !objects.empty();
    chunks.push_back(std::move(chunk));
    return;
  }
  const char* counted = chunk.text.data();
  for (const std::string_view object : objects) {
    chunk.line += static_cast<std::size_t>(std::count(counted, object.data(), '\n'));
    counted = object.data();
    chunks.push_back({object, chunk.line, chunk.source, true, chunk.is_vendored});
  }
}

std::vector<Chunk> StreamSplitter::take_ended(std::string_view& lines) {
  std::vector<Chunk> chunks;
  std::size_t begin = 0;
  LineScanner scanner(lines, scanned_, scanned_line_);
  for (; !scanner.at_end(); scanner.advance()) {
    const std::string_view line = first_line(lines.substr(scanner.offset()));
    if (const std::size_t marker = marker_length(line); marker > 0) {
      add(lines.substr(begin, scanner.offset() - begin), chunks);
      begin = scanner.offset() + marker;
      line_ = scanner.number() + (marker == line.size() ? 1 : 0);
      follows_marker_ = true;
    }
  }
  lines.remove_prefix(begin);
  scanned_ = lines.size();
  scanned_line_ = scanner.number();
  return chunks;
}

std::vector<Chunk> StreamSplitter::take_rest(std::string_view lines) {
  std::vector<Chunk> chunks = take_ended(lines);
  add(lines, chunks);
  return chunks;
}

}  // namespace hookfilter
