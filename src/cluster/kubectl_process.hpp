#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.hpp"
#include "base/process.hpp"
#include "cluster/cluster.hpp"
#include "cluster/connection.hpp"
#include "cluster/redactor.hpp"

namespace hookfilter {

struct KubectlCall {
  std::vector<std::string> words;  ///< The verb first, and without the connection's flags.
  std::string_view input;          ///< For `-f -`.
  std::size_t objects = 1;         ///< How many it is about.
  RetryPolicy time_limit;
  bool writes = false;
};

/// Called before each call and during it, with whether that call writes. It throws to stop the run.
using Guard = std::function<void(bool writes)>;

/// The JSON that kubectl has printed. Throws ClusterError if it is none.
[[nodiscard]] NodePtr json_in(const std::string& output);

/// The objects in the output of `--output=json`: none, one, or a List.
[[nodiscard]] std::vector<NodePtr> objects_in(const std::string& output);

/// Starts the user's kubectl, so that a credential plugin can talk to the user, a kuberc changes
/// nothing, and a server that stops answering holds nobody up.
class KubectlProcess {
 public:
  /// `timeout` is the time limit of a call that states none. `redactor` must outlive this.
  KubectlProcess(const Connection& connection, std::chrono::milliseconds timeout,
                 const Redactor& redactor, Guard guard = {});

  /// What a call printed, whether it succeeded or not. Nothing in it is blanked yet.
  [[nodiscard]] CommandResult attempt(const KubectlCall& call) const;

  /// The same, after the login that a first call may need. Throws ClusterError for no answer.
  CommandResult answer(const KubectlCall& call);

  /// The stdout of a call. Throws ClusterError unless it succeeds.
  std::string run(const KubectlCall& call);

 private:
  [[nodiscard]] Command command_for(const KubectlCall& call) const;
  void check(const KubectlCall& call, const CommandResult& result) const;
  void log_in();

  std::vector<std::string> program_and_flags_;
  std::chrono::milliseconds timeout_;
  const Redactor& redactor_;
  Guard guard_;
  bool has_credential_plugin_;
  bool has_logged_in_ = false;
  Descriptor terminal_;  ///< Open if the plugin may want it, and there is one.
};

}  // namespace hookfilter
