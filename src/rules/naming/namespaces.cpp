// What `-n` does to the objects that name no namespace.

#include "rules/checks.hpp"

namespace hookfilter::checks {

// A kind of unknown scope gets it too. The API server drops the namespace of a cluster-scoped
// object, while a namespaced one would land in the wrong place without.
void write_namespace(const Plan& plan, Outcome& outcome) {
  if (plan.given_namespace.empty() || !plan.target.writes_namespace) {
    return;
  }
  for (const Step& step : plan.steps) {
    if (step.item->is_namespaced && step.object().ns.empty()) {
      outcome.change(edits::Rewrite{step.id, {{"metadata", "namespace"}, plan.given_namespace}});
    }
  }
}

}  // namespace hookfilter::checks
