#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"

namespace hookfilter {

/// A command line, understood.
struct Invocation {
  std::string program;  ///< What the user calls us: `hookfilter`, `kubectl hookfilter`...
  std::vector<std::string> words;  ///< As typed.
  Verb verb = Verb::filter;
  Settings from_config;
  Settings from_flags;
  std::vector<std::string> operands;  ///< The inputs; for `template`, Helm's arguments.
  bool wants_help = false;
  bool wants_version = false;

  /// The options, with `between` ranking above the config file and below the flags.
  [[nodiscard]] Options options(const Settings& between = {}) const;
};

/// Parses the words after the program's name and reads the config file. Throws an Error.
[[nodiscard]] Invocation parse_arguments(std::string program, std::vector<std::string> words);

}  // namespace hookfilter
