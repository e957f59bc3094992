// For Flux: the annotations that keep an object, create it once, or replace it.

#include "consumer/forms.hpp"
#include "consumer/stamp.hpp"

namespace hookfilter {

std::vector<Output> forms::flux(const Plan& plan, const ConsumerOptions& options) {
  std::vector<Output> outputs;
  for (const Step& step : plan.steps) {
    Stamp stamp(step);
    stamp.flatten(options);
    // An ordinary object may go back to main, and its present Kustomization would then prune it.
    // After main that is safe, since main takes the object over first.
    const bool may_change_owner = !step.item->hook && step.phase != Phase::main &&
                                  (!step.is_postponed() || step.object().holds_data());
    if (step.is_kept() || may_change_owner || step.object().is_setup()) {
      stamp.set_default(kFluxPruneKey, "disabled");
    }
    if (step.lifetime == Lifetime::create_once) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
    } else if (step.is_merged) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/ssa", "Merge");
    }
    if (step.is_task() || step.is_replaceable) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/force", "enabled");
    }
    outputs.push_back(stamp.done());
  }
  return outputs;
}

}  // namespace hookfilter
