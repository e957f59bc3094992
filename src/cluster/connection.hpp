#pragma once

#include <string>
#include <vector>

namespace hookfilter {

/// Which cluster to reach, and with what.
struct Connection {
  std::string program = "kubectl";
  std::string kubeconfig;
  std::string context;
  std::string ns;
  std::string server;  ///< For the user to read; nothing is sent to it directly.
  bool has_credential_plugin = false;
  bool plugin_may_prompt = false;

  /// The program and the flags that every call starts with.
  [[nodiscard]] std::vector<std::string> command() const;
};

/// Completes what the user gave from the environment. Throws an Error if Helm, as the host of a
/// plugin, was told to connect in a way that kubectl would not follow.
[[nodiscard]] Connection from_environment(Connection connection);

/// Asks kubectl for the context and the namespace, so that kubectl and Helm can be told both,
/// and a change to the kubeconfig cannot redirect them. Throws an Error if there is no cluster.
[[nodiscard]] Connection pinned(Connection connection);

}  // namespace hookfilter
