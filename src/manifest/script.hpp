#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hookfilter {

/// A script or a file of settings without its comments: from `#` to the end of a line, and the
/// lines that start with `//`.
[[nodiscard]] std::string without_comments(std::string_view text);

/// Whether what follows `before`, a beginning of such a text, is in a comment.
[[nodiscard]] bool ends_in_comment(std::string_view before);

/// One simple command of a script.
struct ShellCommand {
  /// The program and its arguments, without their quotes. Keywords, assignments and wrappers such
  /// as `sh -c` are left out.
  std::vector<std::string_view> words;
  bool is_test = false;         ///< It is the condition of an `if`, or `||` follows it.
  bool is_conditional = false;  ///< It is a test, or in a branch.

  /// The name of the program, without its folder.
  [[nodiscard]] std::string_view program() const;
  /// Whether its arguments are only a message.
  [[nodiscard]] bool prints() const;
};

/// A text as a shell would split it into commands. Nothing is expanded, and no text is an error.
/// It points into the text, which must have no comments.
class ShellScript {
 public:
  explicit ShellScript(std::string_view text);

  [[nodiscard]] std::span<const ShellCommand> commands() const { return commands_; }

  /// The command that has `part` of the text among its words, or nullptr.
  [[nodiscard]] const ShellCommand* command_with(std::string_view part) const;

  /// Whether it may repeat a command, or end itself with a failure.
  [[nodiscard]] bool may_insist() const { return may_insist_; }

 private:
  class Reader;

  std::vector<ShellCommand> commands_;
  std::vector<std::pair<std::string_view, std::size_t>> words_;  ///< In order, with their commands.
  bool may_insist_ = false;
};

}  // namespace hookfilter
