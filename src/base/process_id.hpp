#pragma once

#include <cstdint>
#include <string>

namespace hookfilter {

/// Names a process to others, also on other machines.
struct ProcessId {
  std::string host;   ///< For people.
  std::string scope;  ///< Equal only where `pid` means the same process. Empty if unknown.
  std::int64_t pid = 0;
  std::uint64_t nonce = 0;  ///< Tells processes apart where nothing else does.

  bool operator==(const ProcessId&) const = default;
};

[[nodiscard]] const ProcessId& this_process();

/// Whether another process is known to be gone. That can be seen only from the same container.
[[nodiscard]] bool has_ended(const ProcessId& process);

}  // namespace hookfilter
