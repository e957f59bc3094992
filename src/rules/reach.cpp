// Rules about what a consumer will not do, or will do wrongly, with an object that it is given.

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "plan/under_argo.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {

Outcome author_wave(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_argo_hooks() || !deploys(plan.event)) {
    return outcome;
  }
  const std::vector<under_argo::Moment> moments = under_argo::moments_of(plan);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const Step& step = plan.steps[i];
    const auto written = under_argo::written_wave(step.object());
    if (!written || *written == moments[i].wave || (step.is_fixed() && !step.moved) ||
        step.item->ignores("author-wave")) {
      continue;
    }
    outcome.change(
        edits::Rewrite{step.id, set_annotation(keys::kArgoWave, std::to_string(moments[i].wave))});
    outcome.warn(*step.item,
                 step.cause
                     ? fmt::format("has the sync-wave {}, but has to come with or before {}",
                                   *written, step.cause->then->object.label())
                     : fmt::format("has the sync-wave {}, which does not fit its place in {}",
                                   *written, name_of(step.bundle())),
                 fmt::format("its sync-wave is now {}", moments[i].wave));
  }
  return outcome;
}

Outcome unsupported_hook(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  if (!consumer.runs_argo_hooks()) {
    return outcome;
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
      outcome.warn(*step.item,
                   fmt::format("is a {} hook, which this version of the tool never runs", bundle));
    } else if (other != nullptr && consumer.one_event_per_delete_hook &&
               !holds(consumer.ignores, other->bundle()) &&
               (step.is_task() || other->event == Event::remove)) {
      outcome.warn(*step.item, fmt::format("is also a {} hook, which this version of the tool runs "
                                           "only if the hook has no other event",
                                           bundle));
    } else if (other != nullptr && step.is_task() && step.phase == Phase::pre &&
               other->lifetime != Lifetime::until_success) {
      outcome.warn(*step.item,
                   "is also a pre-delete hook, which the tool takes for done as long "
                   "as the Job of the last sync exists");
    }
  }
  return outcome;
}

Outcome foreign_namespace(const Plan& plan) {
  Outcome outcome(plan);
  const std::string_view allowed = plan.consumer.only_namespace;
  if (allowed.empty()) {
    return outcome;
  }
  std::vector<bool> is_left_out(plan.inventory->items.size());
  for (const Omission& omission : plan.omitted) {
    // The consumer has two stages, and one finding is to cover both.
    const Item& item = *omission.item;
    is_left_out[plan.inventory->index_of(&item)] =
        omission.by_user() || !item.is_installed_or_upgraded();
  }
  std::vector<const Item*> strays;
  for (const Item& item : plan.inventory->items) {
    const std::string& ns = item.object.ns;
    if (item.is_namespaced && !ns.empty() && ns != allowed && !item.ignores("foreign-namespace") &&
        !is_left_out[plan.inventory->index_of(&item)]) {
      strays.push_back(&item);
    }
  }
  if (!strays.empty()) {
    outcome.warn(
        *strays.front(),
        fmt::format("is in the namespace {}, but the tool applies everything to {}{}",
                    strays.front()->object.ns, allowed,
                    strays.size() == 1 ? ""
                                       : fmt::format("; {} objects in all name another namespace",
                                                     strays.size())));
  }
  return outcome;
}

Outcome delete_hook(const Plan& plan) {
  Outcome outcome(plan);
  for (const Item& item : plan.inventory->items) {
    if (item.hook && item.hook->lists(Event::remove) && !item.hook->lists(Event::install)) {
      outcome.note(
          item,
          fmt::format(
              "is a {} hook, which would {} at install if this render were applied unfiltered",
              item.hook->events_text, item.is_task() ? "run" : "be created"));
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
