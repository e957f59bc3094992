// Rules about what a consumer will not do with an object that it is given.

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {

void unsupported_hook(Context& context) {
  const Consumer& consumer = context.consumer;
  const Plan& plan = context.plan;
  if (consumer.argo_hooks != ArgoHooks::native) {
    return;
  }
  std::vector<const Step*> other_step(plan.inventory->items.size());
  for (const Step& step : plan.steps) {
    other_step[plan.inventory->index_of(step.item)] = &step;
  }
  for (const Step& step : plan.deferred) {
    const Step* other = std::exchange(other_step[plan.inventory->index_of(step.item)], &step);
    const std::string bundle = name_of(step.bundle());
    if (other != nullptr && other->is_lasting()) {
      continue;
    }
    if (holds(consumer.ignores, step.bundle())) {
      context.warn(
          *step.item,
          fmt::format("is a {} hook, which this version of the consumer never runs", bundle));
    } else if (other != nullptr && step.is_task() && consumer.one_event_per_delete_hook) {
      context.warn(*step.item,
                   fmt::format("is also a {} hook, which this version of the consumer runs "
                               "only if the hook has no other event",
                               bundle));
    } else if (other != nullptr && step.is_task() && step.phase() == Phase::pre &&
               !other->goes_on_success()) {
      context.warn(*step.item,
                   "is also a pre-delete hook, which the consumer takes for done as long "
                   "as the Job of the last sync exists");
    }
  }
}

void foreign_namespace(Context& context) {
  const std::string_view allowed = context.consumer.only_namespace;
  for (const Step& step : context.plan.steps) {
    const std::string& ns = step.object().ns;
    if (!allowed.empty() && step.item->is_namespaced && !ns.empty() && ns != allowed) {
      context.warn(*step.item,
                   fmt::format("is in the namespace {}, but the consumer applies everything to {}",
                               ns, allowed));
    }
  }
}

void delete_hook(Context& context) {
  for (const Item& item : context.plan.inventory->items) {
    if (item.hook && item.hook->lists(Event::remove) && !item.hook->lists(Event::install)) {
      context.report(
          Severity::note, item,
          fmt::format(
              "is a {} hook, which would {} at install if this render were applied unfiltered",
              item.hook->events_text, item.is_task() ? "run" : "be created"));
    }
  }
}

}  // namespace hookfilter::checks
