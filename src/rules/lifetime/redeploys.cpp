// Rules about hooks that a target applies over their old selves.

#include "manifest/content.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {

void immutable_hook(const Plan& plan, Outcome& outcome) {
  const Target& target = plan.target;
  const bool is_applied_again = plan.is_reapplied() || plan.event != Event::install;
  // The others delete a hook before they create it, as Helm does.
  if (target.cleans_up || !is_applied_again) {
    return;
  }
  for (const Step& step : plan.steps) {
    const Item& item = *step.item;
    const bool is_updated =
        item.role == Role::support || (item.role == Role::durable && item.object.holds_values() &&
                                       !item.object.spec.is_token && !item.is_made_hook());
    if (!is_updated || item.object.may_hold_data() || step.lifetime == Lifetime::create_once) {
      continue;
    }
    // kapp and Flux delete an object at any refusal, such as that of a bad label, and may then be
    // unable to create it. So of what is in use, only a ConfigMap that has no other way may go.
    const bool is_fixed = is_immutable(item.object);
    const bool is_replaced =
        target.replaces_on_refusal &&
        (item.role == Role::support || (is_fixed && item.object.is_config_map()));
    if (is_replaced) {
      outcome.change(edits::Ask{step.id, &Step::is_replaceable});
    }
    if (deploys(plan.event) && is_fixed) {
      outcome.report(item, {.message = std::string(kCannotChange),
                            .evidence = {"It has `immutable: true`."},
                            .repair = std::string(is_replaced ? kReplaced : "")});
    }
  }
}

}  // namespace hookfilter::checks
