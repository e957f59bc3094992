#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cli/options.hpp"
#include "output/report/colour.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// Colours for a stream if it is a terminal, unless the user has said NO_COLOR.
[[nodiscard]] Palette palette_for(int fd);

/// Everything that we say on stderr, and in the log file. Only a warning, an error or a
/// finding may span several lines;
/// control characters are made visible, and colour is for terminals alone.
class Log {
 public:
  Log();
  ~Log();

  /// Throws an Error if the log file cannot be opened.
  void configure(Verbosity verbosity, const std::string& file);

  /// Blanks `value` in all that is said from now on.
  void hide(std::string_view value);
  [[nodiscard]] std::string without_hidden(std::string_view text) const;

  [[nodiscard]] bool is_verbose() const;
  /// Whether a line that rewrites itself can be shown.
  [[nodiscard]] bool is_live() const;

  void detail(std::string_view message);
  void info(std::string_view message);
  /// A line for the log file alone, because the terminal shows it another way.
  void record(std::string_view message);
  /// A line that even `--quiet` shows, because the user must not miss it.
  void announce(std::string_view message);
  /// Passes on what a child has said while it waits, which may be a question. Any thread may.
  void relay(std::string_view text) const;
  /// Says each warning only once.
  void warning(std::string_view message);
  void error(std::string_view message);
  /// Each warning and error in full. Unless verbose, a line for each kind of repair, and no notes.
  void findings(std::span<const Finding> findings);

 private:
  struct Loggers;

  std::unique_ptr<Loggers> loggers_;
  std::string file_name_;
  bool is_terminal_;
};

}  // namespace hookfilter
