#pragma once

#include <set>
#include <span>
#include <string>

#include "run/ownership.hpp"

namespace hookfilter {

/// A JSON patch that gives `live` the marks of `owner` in place of any others.
///
/// In the same write, the fields of the managers named `helm` become ours, as if we had applied
/// them. The next apply then removes those that its manifest lacks, and never conflicts with Helm.
/// The patch fails if the list of managers has changed since `live` was read.
[[nodiscard]] std::string takeover_patch(const Object& object, const Node& live, const Owner& owner,
                                         const std::set<std::string>& helm);

/// A patch that makes the fields of a client-side `kubectl apply` ours in the same way, as kubectl
/// does at its first server-side apply. Empty if there are none.
[[nodiscard]] std::string client_side_patch(const Node& live);

/// A patch that adds `paths` to the fields that we have applied, so that the next apply removes
/// them. Empty if we have applied none.
[[nodiscard]] std::string claim_patch(const Node& live, std::span<const Path> paths);

}  // namespace hookfilter
