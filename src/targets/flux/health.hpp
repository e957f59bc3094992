#pragma once

#include <span>
#include <string_view>

#include "manifest/node.hpp"
#include "plan/step.hpp"

namespace hookfilter {

/// The fields of a Kustomization's `spec` that make Flux wait for all of `wave`, at every
/// reconcile. `ns` is the namespace of the objects that name none.
[[nodiscard]] yaml::Fields flux_health_fields(std::span<const Step> wave, std::string_view ns);

}  // namespace hookfilter
