#pragma once

#include <span>

#include "manifest/spec.hpp"

namespace hookfilter {

/// Adds to `spec` the containers of a workload and the objects that its Pods name. `pods` have the
/// fields of a Pod spec; a custom kind may spread those over several, and have `containers` apart.
void read_pods(std::span<const Node* const> pods, std::span<const Node* const> containers,
               Spec& spec);

/// Adds the `imagePullSecrets` of a Pod spec or a ServiceAccount.
void read_pull_secrets(const Node& owner, Spec& spec);

}  // namespace hookfilter
