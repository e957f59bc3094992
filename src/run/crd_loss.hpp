#pragma once

#include <string>
#include <vector>

#include "manifest/node.hpp"

namespace hookfilter {

/// What an update of the CRD `live` to `wanted` takes from its resources, such as "the version v2"
/// or "the field spec.colour of v1". The server removes from a resource what its schema lacks.
[[nodiscard]] std::vector<std::string> crd_losses(const Node& live, const Node& wanted);

}  // namespace hookfilter
