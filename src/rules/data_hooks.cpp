// Rules about data that Helm would delete because it is in a hook.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// The end of a message about an object whose kind is only feared to hold data.
std::string doubt_about(const Object& object) {
  return object.holds_data()
             ? ""
             : "; if its kind holds no data, give that a row with holds-data: false";
}

/// The hooks of an install or an upgrade that Helm gets as hooks, in input order.
std::vector<const Item*> hooks_for_helm(const Plan& plan) {
  std::unordered_set<const Item*> hooks;
  std::unordered_set<const Item*> made_ordinary;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      if (step.item->role == Role::durable && !step.item->is_made_hook() && deploys(step.event)) {
        (under_helm::becomes_ordinary(step, plan.consumer) ? made_ordinary : hooks)
            .insert(step.item);
      }
    }
  }
  std::vector<const Item*> items;
  std::ranges::copy_if(hooks, std::back_inserter(items),
                       [&](const Item* item) { return !made_ordinary.contains(item); });
  std::ranges::sort(items);
  return items;
}

}  // namespace

Outcome data_hook(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_helm_hooks()) {
    return outcome;
  }
  for (const Item* item : hooks_for_helm(plan)) {
    const Hook& hook = item->as_hook();
    if (hook.dialect != Dialect::helm || !under_helm::loses_data_as_hook(*item)) {
      continue;
    }
    const std::string_view moment = hook.policy.on_success        ? "once its event has succeeded"
                                    : hook.lists(Event::upgrade)  ? "at each upgrade"
                                    : hook.lists(Event::rollback) ? "at each rollback"
                                                                  : "";
    // A second install starts anew anyway, but others may have put things in a Namespace.
    const bool is_harmful = !moment.empty() || item->object.is_namespace();
    outcome.report(is_harmful ? Severity::warning : Severity::note, *item,
                   fmt::format("is a hook, so Helm deletes it with all that it holds {}{}",
                               moment.empty() ? "when the chart is installed again" : moment,
                               doubt_about(item->object)));
  }
  return outcome;
}

Outcome unsafe_move(const Plan& plan) {
  Outcome outcome(plan);
  for (const Item* item : plan.unmoved) {
    const std::string label = item->object.label();
    const std::string message =
        item->hook && item->hook->dialect == Dialect::helm
            ? fmt::format(
                  "is moved as a hook that Helm deletes, with all that it holds; "
                  "--move {} makes it an ordinary object that Helm keeps",
                  shell_word(label + "=main"))
            : fmt::format(
                  "can come before or after the ordinary objects only as a hook, and the next "
                  "`helm upgrade` would then delete it with all that it holds; instead create it "
                  "yourself, with the annotation helm.sh/resource-policy=keep, and leave it "
                  "out with --move {}",
                  shell_word(label + "=drop"));
    outcome.report(Severity::error, *item, message + doubt_about(item->object));
  }
  return outcome;
}

}  // namespace hookfilter::checks
