#pragma once

#include <span>
#include <string_view>

#include "output/layout.hpp"

namespace hookfilter {

/// The first is the default.
[[nodiscard]] std::span<const TargetEntry> targets();

/// The row of targets() that has this name. There must be one.
[[nodiscard]] const TargetEntry& target_named(std::string_view name);

[[nodiscard]] std::span<const Layout* const> layouts();

/// The least convenient of all targets, for which `lint` judges a chart unless one is named.
[[nodiscard]] Target any_target(const TargetOptions& options);

/// Whether an earlier run has appended `object` for a target. Each run writes its own.
[[nodiscard]] bool is_appendix(const Object& object);

}  // namespace hookfilter
