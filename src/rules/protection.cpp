#include "rules/protection.hpp"

namespace hookfilter {
namespace {

bool is_moved_data(const Step& step, const Behaviour& consumer) {
  const bool is_hook =
      step.item->hook || (consumer.runs_argo_hooks() && step.object().annotation(keys::kArgoHook));
  return is_hook && step.moved && step.object().may_hold_data() && deploys(step.event);
}

/// Whether deleting the hook would delete `twin`, an installed object of the same identity.
bool takes_along(const Step& hook, const Item* twin) {
  if (twin == nullptr || hook.is_task()) {
    return false;
  }
  const bool is_deleted_before = hook.bundle() == Bundle{Event::remove, Phase::post} &&
                                 !twin->hook && !twin->object.is_kept() && !twin->object.is_setup();
  return !is_deleted_before;
}

}  // namespace

Outcome protect_from_deletion(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  const bool follows_policies =
      consumer.own_hooks == OwnHooks::none && consumer.cleanup != Cleanup::never;
  std::vector<const Item*> installed(plan.inventory->identities());
  for (const Item& item : plan.inventory->items) {
    if (!item.hook || item.role == Role::durable) {
      installed[item.identity] = &item;
    }
  }
  for (const Step& step : plan.steps) {
    const bool is_at_risk =
        follows_policies && !step.is_lasting() &&
        (step.object().is_crd() || takes_along(step, installed[step.item->identity]) ||
         step.item->role == Role::durable);
    if (is_at_risk || (is_moved_data(step, consumer) && step.lifetime != Lifetime::create_once)) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::forever});
    }
  }
  return outcome;
}

}  // namespace hookfilter
