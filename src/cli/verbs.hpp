#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/options.hpp"

namespace hookfilter {

/// How one command presents itself.
struct VerbInfo {
  Verb verb;
  std::string_view name;  ///< Empty for the filter.
  std::string_view arguments;
  std::string_view summary;
  std::string_view examples;  ///< One a line, with `@` for the program's name.
  std::string_view common;    ///< The options that `-h` shows, with spaces between them.
  /// Those that do nothing for it. It takes them so that it can share a command line with another.
  std::string_view idle;

  [[nodiscard]] bool is_common(const Option& option) const;
  /// Whether help and completion offer `option`.
  [[nodiscard]] bool offers(const Option& option) const;
};

[[nodiscard]] std::span<const VerbInfo> all_verbs();

[[nodiscard]] const VerbInfo& info_of(Verb verb);

/// The command that `word` is a misspelling of, or another tool's name for, if any.
[[nodiscard]] std::optional<std::string> nearest_command(std::string_view word);

/// The option that a word such as `--event` or `-e` names, or nullptr.
[[nodiscard]] const Option* option_named(std::string_view word);

/// Every long flag that a command offers, with its dashes.
[[nodiscard]] std::vector<std::string> long_flags(Verb verb);

}  // namespace hookfilter
