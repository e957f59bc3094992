#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"

namespace hookfilter {

/// A command line that has been checked, and its config file.
struct Invocation {
  std::string program;  ///< What the user calls us: `hookfilter`, `kubectl hookfilter`...
  std::vector<std::string> words;  ///< As typed.
  CommandLine line;
  Settings from_config;

  /// The options, with `between` ranking above the config file and below the flags.
  [[nodiscard]] Options options(const Settings& between = {}) const;
};

/// Checks `line`, which was read from `words`, and reads the config file. Throws an Error.
[[nodiscard]] Invocation invocation_of(std::string program, std::vector<std::string> words,
                                       CommandLine line);

}  // namespace hookfilter
