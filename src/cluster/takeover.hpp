#pragma once

#include <set>
#include <string>

#include "cluster/ownership.hpp"

namespace hookfilter {

/// A JSON patch that gives `live` the marks of `owner` in place of any others.
///
/// In the same write, the fields of the managers named `helm` become ours, as if we had applied
/// them. The next apply then removes those that its manifest lacks, and never conflicts with Helm.
/// The patch fails if the list of managers has changed since `live` was read. Like objects mostly
/// get the same text, so that one call can patch them all.
[[nodiscard]] std::string takeover_patch(const Object& object, const Node& live, const Owner& owner,
                                         const std::set<std::string>& helm);

}  // namespace hookfilter
