// For `hookfilter apply` itself, which runs a plan as it stands.

#include "targets/apply/apply.hpp"

#include "rules/outcome.hpp"

namespace hookfilter::apply {
namespace {

/// Whether deleting the hook would delete `twin`, an installed object of the same identity.
bool takes_along(const Step& hook, const Item* twin) {
  if (twin == nullptr || hook.is_task()) {
    return false;
  }
  const bool is_deleted_before = hook.bundle() == Bundle{Event::remove, Phase::post} &&
                                 !twin->hook && !twin->object.is_kept() && !twin->object.is_setup();
  return !is_deleted_before;
}

/// Keeps a delete policy from destroying a durable hook, a CRD, or an installed object.
void protect_installed(const Plan& plan, Outcome& outcome) {
  std::vector<const Item*> installed(plan.inventory->identities());
  for (const Item& item : plan.inventory->items) {
    if (!item.hook || item.role == Role::durable) {
      installed[item.identity] = &item;
    }
  }
  for (const Step& step : plan.steps) {
    if (!step.is_lasting() && (step.object().is_crd() || step.item->role == Role::durable ||
                               takes_along(step, installed[step.item->identity]))) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::forever});
    }
  }
}

Target describe(const TargetOptions& options) {
  return {.delivery = Delivery::by_phase,
          .upkeep = Upkeep::none,
          .renewal = Renewal::replaces,
          .cleans_up = true,
          .writes_namespace = false,
          .replaces_on_refusal = true,
          .creates_once = true,
          .ordering = Ordering::sequence,
          .waits_for_workloads = options.wait == WorkloadWait::before_post,
          // It sees the cluster, and brings ahead only those of them that are really absent.
          .orders_at_upgrade = {Reason::uses, Reason::admits, Reason::answers, Reason::defines},
          .checks = {{"", Pass::text, protect_installed}}};
}

}  // namespace

TargetEntry entry() {
  return {.name = "apply",
          .command = "apply",
          .linted_events = {Event::install, Event::upgrade, Event::rollback, Event::remove,
                            Event::test},
          .syncs = false,
          .describe = describe};
}

}  // namespace hookfilter::apply
