#pragma once

#include <string>

#include "manifest/node.hpp"

namespace hookfilter {

/// Why the Pods of a live object do not start or have failed, as far as its own status shows that;
/// else empty. For example "container c: ImagePullBackOff: Back-off pulling image".
[[nodiscard]] std::string trouble_of(const Node& live);

}  // namespace hookfilter
