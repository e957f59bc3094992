#pragma once

#include "output/layout.hpp"
#include "rules/outcome.hpp"

namespace hookfilter::flux {

[[nodiscard]] TargetEntry entry();

extern const Layout kLayout;

/// The annotation that keeps Flux from pruning an object.
constexpr std::string_view kPruneKey = "kustomize.toolkit.fluxcd.io/prune";

/// The annotation of a Job's Pod template that makes Flux run it again once its limits change.
/// Kubernetes would patch those in place, and leave a failed Job failed. nullopt if it has none.
[[nodiscard]] std::optional<Change> limits_stamp(const Object& job);

void filled_value(const Plan& plan, Outcome& outcome);

}  // namespace hookfilter::flux
