#pragma once

#include <chrono>
#include <cstddef>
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

/// Throws Interrupted, perhaps before the time is up.
void sleep_for(std::chrono::milliseconds time);

struct Command {
  std::vector<std::string> arguments;  ///< The first is looked up on PATH. No shell sees them.
  /// Without input the child shares our stdin and stderr, and only its stdout is captured.
  std::optional<std::string_view> input;
  std::optional<std::chrono::milliseconds> time_limit;
  std::size_t output_limit = std::numeric_limits<std::size_t>::max();
  /// If it runs for long, pass its stderr on: it may be asking the user to log in.
  bool may_prompt = false;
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
