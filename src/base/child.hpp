#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "base/file.hpp"

// Child processes, and what makes sure that they end with us.
namespace hookfilter {

/// No program that we start inherits either end.
struct Pipe {
  Pipe();

  Descriptor read;
  Descriptor write;
};

/// A running child, which is killed unless it is waited for.
class Child {
 public:
  /// Calls `body` in a copy of this process.
  explicit Child(const std::function<int()>& body);
  Child(Child&& other) noexcept : pid_(std::exchange(other.pid_, -1)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// Its number stays taken until `wait`.
  [[nodiscard]] bool has_ended() const;
  /// The exit code, or 128 plus the signal.
  int wait();

 private:
  pid_t pid_ = -1;
};

struct Program {
  std::vector<std::string> arguments;    ///< The first is looked up on PATH. No shell sees them.
  std::vector<std::string> environment;  ///< `NAME=value`, in addition to our own or instead.
  /// Ours, and the number under which the program gets it. It shares the other standard streams.
  std::vector<std::pair<int, int>> descriptors;
  /// It then gets no Ctrl-C and cannot read the terminal, and can be killed with its own children.
  bool leads_group = false;
};

/// Throws an Error if the program cannot start.
[[nodiscard]] Child start(const Program& program);

/// Has another process call `tidy_up` when this is destroyed or we end, even by SIGKILL.
class Watchdog {
 public:
  explicit Watchdog(const std::function<void()>& tidy_up);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

 private:
  Pipe lifeline_;
  Child process_;
};

/// A temporary directory that only the user can enter, and that does not outlive us. It is in
/// memory where the system has such a place.
class PrivateDirectory {
 public:
  PrivateDirectory();

  /// Short enough to hold a Unix socket.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
  Watchdog remover_;
};

}  // namespace hookfilter
