// Rules about what Argo CD does after the first sync.

#include <algorithm>
#include <functional>
#include <map>

#include "plan/under_argo.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// Whether our placing of `step` could let a prune overtake a task, or the update of a workload.
/// Argo CD mirrors the sync waves of what it prunes, so one object outside wave 0 is enough to take
/// the prunes of wave 0 there.
bool upsets_pruning(const Step& step) {
  const Item& item = *step.item;
  if (item.was_filtered() && under_argo::written_wave(item.object)) {
    return false;
  }
  if (under_argo::is_hook(step)) {
    return step.is_task() && step.phase == Phase::main &&
           item.as_hook().lists({Event::upgrade, Phase::pre});
  }
  return step.phase == Phase::pre || (step.phase == Phase::post && item.object.spec.is_workload());
}

using FirstItems = std::map<ReleaseId, const Item*>;

/// For each release that has one, the first item of the input with a step that `accepts` takes.
template <class Accepts>
FirstItems first_items(const Plan& plan, Accepts accepts) {
  FirstItems items;
  for (const Step& step : plan.steps) {
    if (accepts(step)) {
      const Item*& first = items.try_emplace(step.item->release, step.item).first->second;
      first = std::min(first, step.item);
    }
  }
  return items;
}

}  // namespace

Outcome early_prune(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_argo_hooks() || !deploys(plan.event)) {
    return outcome;
  }

  const auto is_heeded = [](const Step& step) { return !step.item->ignores("early-prune"); };
  const FirstItems causes =
      first_items(plan, [&](const Step& step) { return is_heeded(step) && upsets_pruning(step); });
  for (const auto& [release, cause] : causes) {
    outcome.warn(*cause,
                 "has a sync wave with which a later sync could prune an object while a task or an "
                 "old Pod still needs it",
                 "every ordinary object is pruned last");
  }
  for (const Step& step : plan.steps) {
    if (!causes.empty() && !under_argo::is_hook(step) && !step.is_kept() && is_heeded(step)) {
      outcome.change(edits::Ask{step.id, &Step::is_pruned_last});
    }
  }
  return outcome;
}

Outcome unsynced_hook(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_argo_hooks() || !deploys(plan.event)) {
    return outcome;
  }
  const FirstItems compared = first_items(plan, std::not_fn(under_argo::is_hook));
  const FirstItems hooks = first_items(plan, [](const Step& step) {
    return under_argo::is_hook(step) && !step.item->ignores("unsynced-hook");
  });
  for (const auto& [release, hook] : hooks) {
    if (compared.contains(release)) {
      outcome.note(*hook, "is a hook, and a change to hooks alone starts no auto-sync");
    } else {
      outcome.warn(
          *hook,
          "is a hook, as is all else in its release, so no change to that starts an auto-sync");
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
