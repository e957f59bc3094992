#pragma once

#include <span>
#include <string>

#include "manifest/edit.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// The answer of a KRM function: `documents` as its items, and what the plan found and left out as
/// its results.
[[nodiscard]] std::string as_resource_list(std::span<const Text> documents, const Plan& plan);

}  // namespace hookfilter
