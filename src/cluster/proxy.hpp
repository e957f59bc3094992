#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "base/child.hpp"
#include "cluster/connection.hpp"

namespace hookfilter {

/// `kubectl proxy` on a Unix socket, so that kubectl does all TLS and login. It ends with us.
class Proxy {
 public:
  /// Starts kubectl, without waiting for it. Without a server, it starts nothing.
  explicit Proxy(Connection connection);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;
  ~Proxy();

  /// The path, once kubectl listens there. A kubectl that has ended since, as for a Ctrl-C, is
  /// started again. Throws ClusterError if it does not get that far in time.
  [[nodiscard]] const std::string& socket(std::chrono::milliseconds time_limit);

  /// Shows what a credential plugin has said since the last call.
  void relay_prompts();

  /// Whether a credential plugin may wait for the user.
  [[nodiscard]] bool may_prompt() const { return static_cast<bool>(terminal_); }

 private:
  struct Process;

  Connection connection_;
  Descriptor terminal_;  ///< Open if the plugin may want it, and there is one.
  PrivateDirectory directory_;
  std::string socket_;
  std::unique_ptr<Process> process_;
};

}  // namespace hookfilter
