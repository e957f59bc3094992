#include "cli/arguments.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/config.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

/// Whether the filter's first input is a bare word that names no file.
bool has_mistyped_command(const CommandLine& line) {
  if (line.verb != Verb::filter || line.operands.empty()) {
    return false;
  }
  const std::string& word = line.operands.front();
  std::error_code error;
  return !word.empty() && !word.starts_with('-') && word.find_first_of("/.") == std::string::npos &&
         !std::filesystem::exists(std::filesystem::symlink_status(word, error));
}

void check(const CommandLine& line) {
  if (has_mistyped_command(line)) {
    const std::string& word = line.operands.front();
    if (const auto command = nearest_command(word)) {
      throw Error(
          fmt::format("'{}' is neither a command nor a file; did you mean '{}'?", word, *command));
    }
    if (line.unknown_options.empty() && line.error.empty() && line.help == Help::none) {
      throw Error(fmt::format(
          "cannot read {}: it is neither a file nor a command; --help lists the commands", word));
    }
  }
  if (!line.error.empty()) {
    throw Error(line.error);
  }
  if (!line.unknown_options.empty()) {
    const std::string& word = line.unknown_options.front();
    const std::string flag = word.substr(0, word.find('='));
    throw Error(fmt::format("unknown option {}; did you mean {}?", flag,
                            nearest(flag, long_flags(line.verb))));
  }
  const std::string_view command = info_of(line.verb).name;
  for (const Setting& flag : line.flags) {
    if (!flag.option->serves(line.verb)) {
      throw Error(fmt::format("{} is not an option of {}", flag.origin,
                              command.empty() ? "the filter" : command));
    }
  }
}

}  // namespace

Options Invocation::options(const Settings& between) const {
  Settings settings = from_config;
  settings.insert(settings.end(), between.begin(), between.end());
  settings.insert(settings.end(), line.flags.begin(), line.flags.end());
  return resolve(line.verb, settings);
}

Invocation invocation_of(std::string program, std::vector<std::string> words, CommandLine line) {
  check(line);
  Invocation invocation{std::move(program), std::move(words), std::move(line)};
  for (Setting& flag : invocation.line.flags) {
    if (flag.option->is_switch()) {
      flag.value = switch_value(flag.value, flag.origin);
    } else if (flag.option->name == "config") {
      invocation.from_config = read_config(flag.value);
    }
  }
  return invocation;
}

}  // namespace hookfilter
