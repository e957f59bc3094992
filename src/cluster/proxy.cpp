#include "cluster/proxy.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <re2/re2.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cluster/api_error.hpp"

namespace hookfilter {
namespace {

/// What has arrived, after waiting for at most `wait_ms`.
std::string available(const Descriptor& from, int wait_ms) {
  std::string text;
  std::array<char, 4096> block{};
  for (pollfd ready{from.get(), POLLIN, 0}; ::poll(&ready, 1, wait_ms) > 0; wait_ms = 0) {
    const std::size_t size = read_some(from.get(), "from kubectl", block);
    if (size == 0) {
      break;
    }
    text.append(block.data(), size);
  }
  return text;
}

/// The filter of requests is for a proxy that others can reach. It goes by words in the path, which
/// a name may have too.
std::vector<std::string> proxy_command(const Connection& connection, const std::string& socket) {
  std::vector<std::string> words = connection.command();
  words.insert(words.begin() + 1,
               {"proxy", "--unix-socket=" + socket, "--append-server-path", "--disable-filter"});
  return words;
}

}  // namespace

struct Proxy::Process {
  // KUBECTL may be a script whose child is the real one, so a whole group is killed. But only our
  // own group can read the terminal, which a credential plugin may have to.
  Process(const Connection& connection, const std::string& socket, const Descriptor& terminal)
      : child(start({.arguments = proxy_command(connection, socket),
                     .descriptors = {{terminal ? terminal.get() : nothing.get(), STDIN_FILENO},
                                     {out.write.get(), STDOUT_FILENO},
                                     {err.write.get(), STDERR_FILENO}},
                     .leads_group = !connection.has_credential_plugin})),
        killer([&] {
          ::kill(-child.pid(), SIGKILL);
          ::kill(child.pid(), SIGKILL);
        }) {
    out.write = Descriptor();
    err.write = Descriptor();
  }

  Descriptor nothing = open_to_read("/dev/null");
  Pipe out;
  Pipe err;
  Child child;
  Watchdog killer;
  bool is_listening = false;
};

Proxy::Proxy(Connection connection)
    : connection_(std::move(connection)),
      terminal_(connection_.plugin_may_prompt ? ::open("/dev/tty", O_RDWR | O_CLOEXEC) : -1),
      socket_(directory_.path() + "/proxy"),
      process_(connection_.server.empty()
                   ? nullptr
                   : std::make_unique<Process>(connection_, socket_, terminal_)) {}

Proxy::~Proxy() = default;

const std::string& Proxy::socket(std::chrono::milliseconds time_limit) {
  if (!process_) {
    throw ClusterError("the context names no server", ApiError::Reason::unreachable);
  }
  if (process_->is_listening && process_->child.has_ended()) {
    process_.reset();
    process_ = std::make_unique<Process>(connection_, socket_, terminal_);
  }
  const auto deadline = std::chrono::steady_clock::now() + time_limit;
  while (!process_->is_listening) {
    throw_if_interrupted();
    // kubectl announces that it serves. A script around it may have printed something before.
    process_->is_listening =
        !available(process_->out.read, 50).empty() && ::access(socket_.c_str(), F_OK) == 0;
    if (process_->child.has_ended() || std::chrono::steady_clock::now() > deadline) {
      process_->is_listening = false;
      throw ClusterError(
          fmt::format("kubectl proxy did not start:\n{}", trim(available(process_->err.read, 0))),
          ApiError::Reason::unreachable);
    }
  }
  return socket_;
}

void Proxy::relay_prompts() {
  // kubectl logs each failed request there as well. Its answer says the same.
  static const RE2 log_line(R"((?m)^[EWI]\d{4} .*\n?)");
  std::string said = available(process_->err.read, 0);
  if (connection_.has_credential_plugin && !said.empty()) {
    RE2::GlobalReplace(&said, log_line, "");
    write_all(STDERR_FILENO, "to stderr", std::array{std::string_view(said)});
  }
}

}  // namespace hookfilter
