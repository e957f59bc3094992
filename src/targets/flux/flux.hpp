#pragma once

#include "output/layout.hpp"
#include "rules/outcome.hpp"

namespace hookfilter::flux {

[[nodiscard]] TargetEntry entry();

extern const Layout kLayout;

/// The annotation that keeps Flux from pruning an object.
constexpr std::string_view kPruneKey = "kustomize.toolkit.fluxcd.io/prune";

void filled_value(const Plan& plan, Outcome& outcome);

}  // namespace hookfilter::flux
