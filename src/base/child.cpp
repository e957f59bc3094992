#include "base/child.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it.

namespace hookfilter {
namespace {

/// Keeps one thread from forking while another has a pipe that is not yet marked close-on-exec.
std::mutex forking;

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

/// A watchdog runs no program, so it would keep all our pipes open.
void close_all_but(int kept) {
  constexpr int kDescriptors = 1024;
  for (int fd = 0; fd < kDescriptors; ++fd) {
    if (fd != kept) {
      ::close(fd);
    }
  }
}

/// The places that are in memory come first.
std::string make_private_directory() {
  constexpr std::size_t kLongestParent = 70;
  for (const std::string& parent : {environment("XDG_RUNTIME_DIR"), std::string("/dev/shm"),
                                    environment("TMPDIR"), std::string("/tmp")}) {
    std::string path = parent + "/hookfilter-XXXXXX";
    if (!parent.empty() && parent.size() <= kLongestParent && ::mkdtemp(path.data()) != nullptr) {
      return path;
    }
  }
  throw_errno("create", "a temporary directory");
}

}  // namespace

Pipe::Pipe() {
  const std::scoped_lock lock(forking);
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

Child::Child(const std::function<int()>& body) {
  const std::scoped_lock lock(forking);
  pid_ = ::fork();
  if (pid_ < 0) {
    throw_errno("start", "a process");
  }
  if (pid_ == 0) {
    ::_exit(body());
  }
}

Child::~Child() {
  if (pid_ > 0) {
    ::kill(pid_, SIGKILL);
    wait();
  }
}

bool Child::has_ended() const {
  siginfo_t info{};
  return ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid != 0;
}

int Child::wait() {
  int status = 0;
  while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = -1;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

Child start(const Program& program) {
  const std::vector<std::string> variables = environment_with(program.environment);
  const std::vector<char*> argv = pointers_to(program.arguments);
  std::vector<char*> envp = pointers_to(variables);

  Pipe failure;  // Closed by a successful exec; otherwise it carries errno.
  Child child([&] {

#ifdef __linux__
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    if (program.leads_group) {
      ::setpgid(0, 0);
    }
    std::signal(SIGPIPE, SIG_DFL);
    for (const auto& [ours, theirs] : program.descriptors) {
      ::dup2(ours, theirs);
      ::fcntl(theirs, F_SETFD, 0);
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
    throw_errno("run", program.arguments.front());
  }
  return child;
}

Watchdog::Watchdog(const std::function<void()>& tidy_up)
    : process_([&] {
        ::setsid();  // A signal to our whole process group must not reach it.
        close_all_but(lifeline_.read.get());
        for (char byte = 0; ::read(lifeline_.read.get(), &byte, 1) < 0 && errno == EINTR;) {
        }
        tidy_up();
        return 0;
      }) {}

Watchdog::~Watchdog() {
  lifeline_.write = Descriptor();
  process_.wait();
}

PrivateDirectory::PrivateDirectory()
    : path_(make_private_directory()), remover_([this] {
        std::error_code ignored;
        std::filesystem::remove_all(path_, ignored);
      }) {}

}  // namespace hookfilter
