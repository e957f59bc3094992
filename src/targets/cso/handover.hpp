#pragma once

#include <optional>
#include <span>
#include <string>

#include "output/layout.hpp"

namespace hookfilter {

/// Throws a Failure with the safe steps if the operator would delete an object because `files` have
/// it in another chart than the directory does. `install` is the plan of the install stage.
void refuse_unsafe_cso_moves(const LayoutRequest& request, const std::string& owner,
                             const Plan& install, std::span<const File> files);

/// A warning about the objects that the directory has and `files` lack, if there are any. The
/// operator prunes nothing after an upgrade that has had to wait.
[[nodiscard]] std::optional<std::string> cso_leftovers(const LayoutRequest& request,
                                                       const std::string& owner,
                                                       std::span<const File> files);

}  // namespace hookfilter
