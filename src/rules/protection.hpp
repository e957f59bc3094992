#pragma once

#include "rules/outcome.hpp"

namespace hookfilter {

/// Keeps a hook from being deleted where that would destroy data, whichever rules are disabled.
///
/// That holds for a hook with data that has been moved. For a consumer that has no hooks of its own
/// and follows the plan's delete policies, it also holds for a durable hook, for a CRD, and for a
/// hook that shares its identity with an installed object.
[[nodiscard]] Outcome protect_from_deletion(const Plan& plan);

}  // namespace hookfilter
