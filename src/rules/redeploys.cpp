// Rules about hooks that a consumer applies over their old selves.

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "rules/checks.hpp"
#include "rules/fingerprints.hpp"

namespace hookfilter::checks {

Outcome skipped_task(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.skips_unchanged_tasks) {
    return outcome;
  }
  Fingerprints fingerprints(plan);
  for (const Step& step : plan.steps) {
    const Object& task = step.object();
    const bool is_decided = step.item->was_filtered() || task.annotation(keys::kKappStrategy) ||
                            task.annotation(keys::kKappNonce);
    if (!step.is_task() || is_decided || step.item->ignores("skipped-task")) {
      continue;
    }
    outcome.change(
        edits::Rewrite{step.id, set_annotation(keys::kChecksum, digest(fingerprints.of(step)))});
    if (task.is_job() || task.is_pod()) {
      outcome.change(edits::Ask{step.id, &Step::is_rechecked});
      outcome.note(*step.item, "would hold nothing back if it has failed and is unchanged",
                   "each deploy runs it until it has succeeded");
    }
  }
  return outcome;
}

Outcome immutable_hook(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  const bool is_applied_again = plan.is_reapplied() || plan.event != Event::install;
  // The others delete a hook before they create it, as Helm does.
  if (consumer.cleanup != Cleanup::never || !is_applied_again) {
    return outcome;
  }
  for (const Step& step : plan.steps) {
    const Item& item = *step.item;
    const bool is_updated =
        item.role == Role::support || (item.role == Role::durable && item.object.holds_values() &&
                                       !item.object.spec.is_token && !item.is_made_hook());
    if (!is_updated || item.object.may_hold_data() || item.was_filtered() ||
        step.lifetime == Lifetime::create_once || item.ignores("immutable-hook")) {
      continue;
    }
    // kapp and Flux delete an object at any refusal, such as that of a bad label, and may then be
    // unable to create it. So of what is in use, only a ConfigMap that has no other way may go.
    const bool is_fixed = is_immutable(item.object);
    const bool is_replaced =
        consumer.replaces_on_refusal &&
        (item.role == Role::support || (is_fixed && item.object.is_config_map()));
    if (is_replaced) {
      outcome.change(edits::Ask{step.id, &Step::is_replaceable});
    }
    if (deploys(plan.event) && is_fixed) {
      outcome.warn(item, "is immutable, so it cannot be applied again once it changes",
                   is_replaced ? "it is then deleted and created anew" : "");
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
