#pragma once

#include "output/layout.hpp"

namespace hookfilter::cso {

[[nodiscard]] TargetEntry entry();

extern const Layout kLayout;

/// The operator applies everything to this namespace.
constexpr std::string_view kNamespace = "kube-system";

/// The install, with the upgrade's hooks as its other event, and the findings of both.
[[nodiscard]] Plan both_stages(Plan install, const Plan& upgrade);

}  // namespace hookfilter::cso
