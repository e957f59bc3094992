#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/file.hpp"

namespace hookfilter {

/// A directory, and operations on relative paths in it that never follow a link.
class Directory {
 public:
  enum class Found : std::uint8_t {
    nothing,
    file,
    other,  ///< A link or a folder is there, or something other than a folder is on the way.
  };

  /// Opens and locks `path` if it exists. Throws an Error if another run holds it for long.
  explicit Directory(std::string path);

  /// `relative` as the user would type it.
  [[nodiscard]] std::string name_of(const std::string& relative) const;

  [[nodiscard]] Found look(const std::string& path) const;
  [[nodiscard]] std::optional<std::string> read(const std::string& path) const;
  /// Whether `path` is a file that its owner alone can read.
  [[nodiscard]] bool is_private(const std::string& path) const;

  /// Creates and locks the directory itself if it was missing. Returns whether another run has
  /// filled it meanwhile, in which case what was read before is out of date.
  [[nodiscard]] bool create();
  void make_folders_for(const std::string& path);
  /// Writes a new file in a folder that exists.
  void write(const std::string& path, std::string_view content, mode_t mode);
  void rename(const std::string& from, const std::string& to);
  /// Removes a file if it is one, and then the folders that this leaves empty.
  void remove(const std::string& path);
  void remove_empty_folders_of(std::string path);

 private:
  /// The folder that holds `path`, and the last part of `path`. errno says why there is no folder.
  [[nodiscard]] std::pair<Descriptor, std::string> parent_of(const std::string& path,
                                                             bool create = false) const;
  void open();

  std::string path_;
  Descriptor root_;
};

}  // namespace hookfilter
