#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/script.hpp"
#include "manifest/spec.hpp"

namespace hookfilter {

/// What one command asks of kubectl.
struct KubectlCommand {
  /// `TYPE/NAME` or `TYPE NAME`. The type has no group, and the name may be empty.
  struct Operand {
    std::string type;
    std::string_view name;
  };

  std::string_view verb;  ///< `delete` also for a wait until something is gone.
  std::string_view ns;    ///< Empty unless it is spelt out.
  std::vector<Operand> operands;

  /// Whether it fails or waits unless its objects are running.
  [[nodiscard]] bool needs_them_running() const {
    return verb == "exec" || verb == "wait" || verb == "status";
  }
  /// Whether it only looks at its objects.
  [[nodiscard]] bool looks() const {
    return verb == "wait" || verb == "status" || verb == "get" || verb == "describe" ||
           verb == "logs";
  }
};

/// `command` as a call of kubectl or oc, if it is one. The verb of `rollout status` is `status`.
[[nodiscard]] std::optional<KubectlCommand> kubectl_call(const ShellCommand& command,
                                                         const Container& container);

/// Whether kubectl takes `type` for `kind`.
[[nodiscard]] bool means_kind(std::string_view type, std::string_view kind);

}  // namespace hookfilter
