#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>

#include "base/file.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it.

namespace hookfilter {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void throw_if_interrupted() {
  if (interrupted != 0) {
    throw Interrupted();
  }
}

struct Pipe {
  Descriptor read;
  Descriptor write;

  Pipe() {
    std::array<int, 2> ends{};
    if (::pipe(ends.data()) != 0) {
      throw_errno("create", "a pipe");
    }
    for (const int end : ends) {
      ::fcntl(end, F_SETFD, FD_CLOEXEC);
    }
    read = Descriptor(ends[0]);
    write = Descriptor(ends[1]);
  }
};

/// `words` as exec wants them.
std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) {
    pointers.push_back(const_cast<char*>(word.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& added) {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    variables.emplace_back(*variable);
  }
  for (const std::string& variable : added) {
    const std::string name = variable.substr(0, variable.find('=') + 1);
    std::erase_if(variables, [&](const std::string& other) { return other.starts_with(name); });
    variables.push_back(variable);
  }
  return variables;
}

/// A running child, which is killed unless it is waited for.
class Child {
 public:
  /// Calls `body` in a copy of this process.
  explicit Child(const std::function<int()>& body) : pid_(::fork()) {
    if (pid_ < 0) {
      throw_errno("start", "a process");
    }
    if (pid_ == 0) {
      ::_exit(body());
    }
  }
  Child(Child&& other) noexcept : pid_(std::exchange(other.pid_, -1)) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ > 0) {
      ::kill(pid_, SIGKILL);
      wait();
    }
  }

  [[nodiscard]] pid_t pid() const { return pid_; }

  int wait() {
    int status = 0;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
    }
    pid_ = -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }

 private:
  pid_t pid_ = -1;
};

/// Starts a program. `streams` become its stdin, stdout and stderr.
Child execute(const std::vector<std::string>& arguments, const std::vector<std::string>& variables,
              const std::array<int, 3>& streams) {
  const std::vector<char*> argv = pointers_to(arguments);
  std::vector<char*> envp = pointers_to(variables);

  Pipe failure;  // Closed by a successful exec; otherwise it carries errno.
  Child child([&] {

#ifdef __linux__
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);  // It should not go on writing for a run that is gone.
#endif
    std::signal(SIGPIPE, SIG_DFL);
    for (std::size_t fd = 0; fd < streams.size(); ++fd) {
      ::dup2(streams.at(fd), static_cast<int>(fd));
    }
    environ = envp.data();
    ::execvp(argv.front(), argv.data());
    const int cause = errno;
    return ::write(failure.write.get(), &cause, sizeof cause) > 0 ? 127 : 126;
  });
  failure.write = Descriptor();
  if (int cause = 0; ::read(failure.read.get(), &cause, sizeof cause) > 0) {
    child.wait();
    errno = cause;
    throw_errno("run", arguments.front());
  }
  return child;
}

/// A process that kills `child` if we end first, lest that apply the half of its input that it has.
///
/// It has a copy of each of our descriptors, so `child` cannot see its input end before it is
/// killed. Linux's death signal does not ensure that, since the kernel closes our files first.
class Watchdog {
 public:
  explicit Watchdog(const Child& child)
      : process_([&] {
          lifeline_.write = Descriptor();
          for (char byte = 0; ::read(lifeline_.read.get(), &byte, 1) < 0 && errno == EINTR;) {
          }
          return ::kill(child.pid(), SIGKILL);
        }) {}

 private:
  Pipe lifeline_;
  Child process_;  ///< Last, so that it is killed before the lifeline closes.
};

/// Appends what is ready on `from`, and closes it at its end.
void drain(const pollfd& ready, Descriptor& from, std::string& to) {
  if (ready.revents == 0) {
    return;
  }
  std::array<char, std::size_t{1} << 16U> block{};
  const ssize_t got = ::read(from.get(), block.data(), block.size());
  if (got > 0) {
    to.append(block.data(), static_cast<std::size_t>(got));
  } else if (got == 0 || errno != EINTR) {
    from = Descriptor();
  }
}

/// Writes what `to` has room for, and closes it when `rest` is used up or no longer wanted.
void feed(const pollfd& ready, Descriptor& to, std::string_view& rest) {
  if (ready.revents == 0) {
    return;
  }
  const ssize_t wrote = ::write(to.get(), rest.data(), rest.size());
  rest.remove_prefix(wrote > 0 ? static_cast<std::size_t>(wrote) : 0);
  if (rest.empty() || (wrote < 0 && errno != EAGAIN && errno != EINTR)) {
    to = Descriptor();
  }
}

Child start(const Command& command, const Pipe& in, const Pipe& out, const Pipe& err) {
  std::vector<std::string> arguments = command.arguments;
  int standard_input = command.input ? in.read.get() : STDIN_FILENO;
  if (command.terminal >= 0) {
    standard_input = command.terminal;
    ::fcntl(in.read.get(), F_SETFD, 0);
    std::ranges::replace(arguments, "-", "/dev/fd/" + std::to_string(in.read.get()));
  }
  return execute(
      arguments, environment_with(command.environment),
      {standard_input, out.write.get(), command.input ? err.write.get() : STDERR_FILENO});
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    ::sigaction(signal, &action, nullptr);
  }
}

bool forget_interrupt() {
  const bool was_interrupted = interrupted != 0;
  interrupted = 0;
  return was_interrupted;
}

void sleep_for(std::chrono::milliseconds time) {
  throw_if_interrupted();
  ::poll(nullptr, 0, static_cast<int>(time.count()));
  throw_if_interrupted();
}

CommandResult run_command(const Command& command) {
  throw_if_interrupted();
  std::signal(SIGPIPE, SIG_IGN);  // The child need not read all of its input.
  Pipe in;
  Pipe out;
  Pipe err;
  Child child = start(command, in, out, err);
  in.read = Descriptor();
  out.write = Descriptor();
  err.write = Descriptor();
  ::fcntl(in.write.get(), F_SETFL, O_NONBLOCK);
  std::string_view unsent = command.input.value_or("");
  std::optional<Watchdog> watchdog;
  if (unsent.size() > PIPE_BUF) {  // Less is written whole or not at all.
    watchdog.emplace(child);
  }

  CommandResult result;
  std::size_t shown = 0;
  auto last_output = std::chrono::steady_clock::now();
  while (out.read || err.read) {
    std::array<pollfd, 3> ready{
        {{in.write.get(), POLLOUT, 0}, {out.read.get(), POLLIN, 0}, {err.read.get(), POLLIN, 0}}};
    const bool has_paused = ::poll(ready.data(), ready.size(), 200) == 0;
    throw_if_interrupted();
    feed(ready[0], in.write, unsent);
    if (!in.write) {
      watchdog.reset();
    }
    drain(ready[1], out.read, result.out);
    drain(ready[2], err.read, result.err);

    if (has_paused && command.on_prompt && shown < result.err.size()) {
      command.on_prompt(
          std::string_view(result.err).substr(std::exchange(shown, result.err.size())));
    }
    if (command.on_tick) {
      command.on_tick();
    }
    const auto now = std::chrono::steady_clock::now();
    last_output = ready[1].revents == 0 ? last_output : now;
    if ((command.silence_limit && now - last_output > *command.silence_limit) ||
        result.out.size() > command.output_limit) {
      result.status = 128 + SIGKILL;
      result.exceeded_limit = true;
      return result;
    }
  }
  in.write = Descriptor();
  watchdog.reset();
  result.status = child.wait();
  throw_if_interrupted();  // Ctrl-C reaches the child as well, and it may have ended first.
  return result;
}

}  // namespace hookfilter
