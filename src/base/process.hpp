#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

namespace hookfilter {

/// The user asked us to stop.
class Interrupted : public Failure {
 public:
  Interrupted() : Failure("interrupted") {}
};

/// From now on SIGINT, SIGTERM and SIGHUP make the next wait throw Interrupted.
void catch_interrupts();

/// Lets waits go on until the next interrupt, to tidy up. Returns whether there has been one.
bool forget_interrupt();

/// Throws Interrupted, perhaps before the time is up.
void sleep_for(std::chrono::milliseconds time);

struct Command {
  std::vector<std::string> arguments;  ///< The first is looked up on PATH. No shell sees them.
  /// Without input the child shares our stdin and stderr, and only its stdout is captured.
  std::optional<std::string_view> input;
  /// If it is open, it is the child's stdin. The input then comes as a file, whose name takes the
  /// place of the argument `-`.
  int terminal = -1;
  std::vector<std::string> environment;  ///< `NAME=value`, in addition to our own or instead.
  /// The child is killed if it goes on for this long without adding to its stdout.
  std::optional<std::chrono::milliseconds> silence_limit;
  std::size_t output_limit = std::numeric_limits<std::size_t>::max();
  /// Gets what the child has said on stderr whenever it then pauses, as it would for an answer.
  std::function<void(std::string_view)> on_prompt;
  /// Called at least five times a second while the child runs. If it throws, the child is killed.
  std::function<void()> on_tick;
};

struct CommandResult {
  int status = 0;  ///< The exit code, or 128 plus the signal.
  bool exceeded_limit = false;
  std::string out;
  std::string err;
};

/// Runs a child to its end. Throws an Error if it cannot start; on Interrupted it is stopped first.
[[nodiscard]] CommandResult run_command(const Command& command);

}  // namespace hookfilter
