#include "base/process_id.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <random>

namespace hookfilter {
namespace {

/// This boot of the machine, and the PID namespace. A host name would not do: containers share
/// them.
std::string scope_of_pids() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code error;
  const std::string pids = std::filesystem::read_symlink("/proc/self/ns/pid", error);
  return boot.empty() || pids.empty() ? "" : boot + " " + pids;
}

}  // namespace

const ProcessId& this_process() {
  static const ProcessId id = [] {
    utsname system{};
    ::uname(&system);
    std::random_device random;
    return ProcessId{system.nodename, scope_of_pids(), ::getpid(), random()};
  }();
  return id;
}

bool has_ended(const ProcessId& process) {
  const ProcessId& self = this_process();
  return !process.scope.empty() && process.scope == self.scope && process != self &&
         (process.pid == self.pid ||
          (::kill(static_cast<pid_t>(process.pid), 0) != 0 && errno == ESRCH));
}

}  // namespace hookfilter
