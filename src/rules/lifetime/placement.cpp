// Checks about hooks that are not in the phase which their author gave them.

#include "model/keys.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {

// One output serves both the install and every upgrade, so a task can have only one phase.
void choose_sync_phase(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (plan.event == Event::sync && step.is_task() && step.placement == Placement::helm &&
        step.phase != Phase::main && step.item->as_hook().has_two_phases()) {
      outcome.change(edits::Join{step.id, Phase::main});
    }
  }
}

void protect_moved_data(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    const bool is_hook = step.item->hook || (plan.target.argo_hooks == ArgoHooks::native &&
                                             step.object().annotation(keys::kArgoHook));
    if (is_hook && step.moved && step.object().may_hold_data() && deploys(step.event) &&
        step.lifetime != Lifetime::create_once) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::forever});
    }
  }
}

}  // namespace hookfilter::checks
