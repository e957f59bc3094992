#pragma once

#include <span>
#include <string>

#include "layout/layout.hpp"

namespace hookfilter {

/// Throws a Failure with the safe steps if the operator would delete an object because `files` have
/// it in another chart than the directory does. `install` is the plan of the install stage.
void refuse_unsafe_cso_moves(const LayoutRequest& request, const std::string& owner,
                             const Plan& install, std::span<const File> files);

}  // namespace hookfilter
