#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <limits>
#include <map>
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

void throw_if_interrupted();

/// Lets waits go on until the next interrupt, to tidy up. Returns whether there has been one.
bool forget_interrupt();

/// Throws Interrupted, perhaps before the time is up.
void sleep_for(std::chrono::milliseconds time);

struct Command {
  std::vector<std::string> arguments;     ///< The first is looked up on PATH. No shell sees them.
  std::optional<std::string_view> input;  ///< Without any, the child shares our stdin.
  /// More inputs, by the index of an argument. Each comes through a pipe, whose name is appended to
  /// that argument.
  std::map<std::size_t, std::string_view> files;
  std::vector<std::string> environment;  ///< `NAME=value`, in addition to our own or instead.
  std::size_t output_limit = std::numeric_limits<std::size_t>::max();
  /// Takes what the child has said on stderr whenever it then pauses, as it would for an answer.
  std::function<void(std::string_view)> on_prompt;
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
