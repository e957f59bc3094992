#pragma once

#include <string_view>

#include "kinds/kinds.hpp"

namespace hookfilter {

/// The fields in which a built-in workload counts its Pods. It has rolled out once its controller
/// has seen its spec, and the wanted Pods are updated and ready. An empty path does not apply.
struct Rollout {
  std::string_view wanted;
  std::string_view ready;
  std::string_view updated;
  std::string_view all;        ///< While it exceeds `updated`, the ready Pods may be old ones.
  std::string_view paused;     ///< If it is true, there is nothing to wait for.
  std::string_view strategy;   ///< If it is `OnDelete`, no Pod has to be updated.
  std::string_view partition;  ///< How many Pods are not to be updated.
};

/// nullptr for a kind that counts no Pods.
[[nodiscard]] const Rollout* rollout_of(const Kind& kind);

}  // namespace hookfilter
