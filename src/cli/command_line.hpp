#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace hookfilter {

enum class Help : std::uint8_t { none, brief, full };

/// The words of a command line, told apart but not yet checked.
struct CommandLine {
  Verb verb = Verb::filter;
  std::optional<std::size_t> verb_position;  ///< Among the words; nullopt for the filter.
  Settings flags;                            ///< Of any command.
  std::vector<std::string> unknown_options;
  std::vector<std::string> operands;  ///< The inputs; for `template`, Helm's arguments.
  Help help = Help::none;
  bool wants_version = false;
  std::string error;  ///< If not empty, the fields hold what came before the fault.
};

/// Reads the words after the program's name. Options may stand before or after the command. A word
/// is a command only if no input precedes it.
[[nodiscard]] CommandLine read_command_line(std::span<const std::string> words);

}  // namespace hookfilter
