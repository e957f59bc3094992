#include "base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "base/child.hpp"

namespace hookfilter {
namespace {

std::atomic<bool> interrupted = false;

/// Bytes on their way to a child.
struct Feed {
  Pipe pipe;
  std::string_view rest;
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

/// Gives `program` a pipe for each input of `command`.
std::vector<Feed> connect_inputs(const Command& command, Program& program) {
  std::vector<Feed> feeds;
  const auto add = [&](std::string_view bytes) {
    const Pipe& pipe = feeds.emplace_back(Feed{.rest = bytes}).pipe;
    ::fcntl(pipe.write.get(), F_SETFL, O_NONBLOCK);
    return pipe.read.get();
  };
  if (command.input) {
    program.descriptors.emplace_back(add(*command.input), STDIN_FILENO);
  }
  for (const auto& [argument, bytes] : command.files) {
    const int fd = add(bytes);
    program.descriptors.emplace_back(fd, fd);
    program.arguments.at(argument) += "/dev/fd/" + std::to_string(fd);
  }
  return feeds;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    ::sigaction(signal, &action, nullptr);
  }
}

void throw_if_interrupted() {
  if (interrupted) {
    throw Interrupted();
  }
}

bool forget_interrupt() { return interrupted.exchange(false); }

void sleep_for(std::chrono::milliseconds time) {
  throw_if_interrupted();
  ::poll(nullptr, 0, static_cast<int>(time.count()));
  throw_if_interrupted();
}

CommandResult run_command(const Command& command) {
  throw_if_interrupted();
  std::signal(SIGPIPE, SIG_IGN);  // The child need not read all of its input.
  Pipe out;
  Pipe err;
  Program program{command.arguments,
                  command.environment,
                  {{out.write.get(), STDOUT_FILENO}, {err.write.get(), STDERR_FILENO}}};
  std::vector<Feed> feeds = connect_inputs(command, program);
  Child child = start(program);
  out.write = Descriptor();
  err.write = Descriptor();
  for (Feed& one : feeds) {
    one.pipe.read = Descriptor();
  }

  CommandResult result;
  while (out.read || err.read) {
    std::vector<pollfd> ready{{out.read.get(), POLLIN, 0}, {err.read.get(), POLLIN, 0}};
    for (const Feed& one : feeds) {
      ready.push_back({one.pipe.write.get(), POLLOUT, 0});
    }
    const bool has_paused = ::poll(ready.data(), ready.size(), 200) == 0;
    throw_if_interrupted();
    drain(ready[0], out.read, result.out);
    drain(ready[1], err.read, result.err);
    for (std::size_t i = 0; i < feeds.size(); ++i) {
      feed(ready[i + 2], feeds[i].pipe.write, feeds[i].rest);
    }
    if (has_paused && command.on_prompt && !result.err.empty()) {
      command.on_prompt(std::exchange(result.err, {}));
    }
    if (result.out.size() > command.output_limit) {
      result.status = 128 + SIGKILL;
      result.exceeded_limit = true;
      return result;
    }
  }
  feeds.clear();
  result.status = child.wait();
  throw_if_interrupted();  // Ctrl-C reaches the child as well, and it may have ended first.
  return result;
}

}  // namespace hookfilter
