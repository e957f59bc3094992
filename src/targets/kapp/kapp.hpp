#pragma once

#include "output/layout.hpp"

namespace hookfilter::kapp {

[[nodiscard]] TargetEntry entry();

[[nodiscard]] std::vector<Output> express(const Plan& plan, const TargetOptions& options);

[[nodiscard]] std::optional<std::string> refusal(const Plan& plan, const TargetOptions& options);

/// The last document, which is for kapp itself; or "" if the plan needs none.
[[nodiscard]] std::string config(const Plan& plan);

/// Whether config() wrote it.
[[nodiscard]] bool is_config(const Object& object);

}  // namespace hookfilter::kapp
