// Rules about what Argo CD does after the first sync.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "rules/checks.hpp"
#include "rules/lifetime/durable.hpp"
#include "rules/lifetime/install_only.hpp"
#include "rules/lifetime/recreation.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

/// Whether our placing of `step` could let a prune overtake a task, or the update of a workload.
/// Argo CD mirrors the sync waves of what it prunes, so one object outside wave 0 is enough to take
/// the prunes of wave 0 there.
bool upsets_pruning(const Step& step) {
  const Item& item = *step.item;
  if (step.placement == Placement::earlier_run && written_wave(item.object)) {
    return false;
  }
  if (is_hook(step)) {
    return step.is_task() && step.phase == Phase::main &&
           item.as_hook().lists({Event::upgrade, Phase::pre});
  }
  return step.phase == Phase::pre || (step.phase == Phase::post && item.object.spec.is_workload());
}

using FirstItems = std::map<ScopeId, const Item*>;

/// For each release that has one, the first item in Helm's order with a step that `accepts` takes.
template <class Accepts>
FirstItems first_items(const Plan& plan, Accepts accepts) {
  FirstItems items;
  for (const Step& step : plan.steps) {
    if (accepts(step)) {
      const Item*& first = items.try_emplace(step.item->scope, step.item).first->second;
      first = runs_before(*step.item, *first) ? step.item : first;
    }
  }
  return items;
}

void early_prune(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }

  const FirstItems causes = first_items(plan, [&](const Step& step) {
    return outcome.applies_to(*step.item) && upsets_pruning(step);
  });
  for (const auto& [release, cause] : causes) {
    outcome.warn(*cause,
                 "has a sync wave with which a later sync could prune an object while a task or an "
                 "old Pod still needs it",
                 "every ordinary object is pruned last");
  }
  for (const Step& step : plan.steps) {
    if (!causes.empty() && !is_hook(step) && !step.is_kept()) {
      outcome.change(edits::Ask{step.id, &Step::is_pruned_last});
    }
  }
}

void unsynced_hook(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  const FirstItems compared = first_items(plan, std::not_fn(is_hook));
  const FirstItems hooks = first_items(
      plan, [&](const Step& step) { return is_hook(step) && outcome.applies_to(*step.item); });
  for (const auto& [release, hook] : hooks) {
    if (compared.contains(release)) {
      outcome.note(*hook, "is a hook, and a change to hooks alone starts no auto-sync");
    } else {
      outcome.warn(
          *hook,
          "is a hook, as is all else in its release, so no change to that starts an auto-sync");
    }
  }
}

void carry_durable(const Plan& plan, Outcome& outcome) {
  if (!follows_install(plan.event)) {
    return;
  }
  const Recreation recreation(*plan.inventory);
  carry_over(plan, outcome, [&](const Item& item) {
    // Argo CD prunes no hook, and would empty this one without running the task that fills it in.
    return !is_install_only_secret(item) &&
           (!recreation.is_filled_in(item) || recreation.harms(item));
  });
}

void keep_what_would_suffer(const Plan& plan, Outcome& outcome) {
  const Recreation recreation(*plan.inventory);
  keep_durable(plan, outcome, [&](const Item& item) { return !recreation.harms(item); });
}

/// For each release, a hook that Argo CD empties at each sync, and that a task has to fill again.
std::map<ScopeId, const Step*> refilled_hooks(const Plan& plan) {
  std::map<ScopeId, const Step*> hooks;
  const Recreation recreation(*plan.inventory);
  for (const Step& step : plan.steps) {
    if (step.item->role == Role::durable && !step.is_lasting() &&
        recreation.is_filled_in(*step.item)) {
      hooks.try_emplace(step.item->scope, &step);
    }
  }
  return hooks;
}

// Argo CD has no way to create an object once, but it leaves an unchanged ordinary Job alone.
void run_once(bool is_asked_for, const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  const std::map<ScopeId, const Step*> refilled = refilled_hooks(plan);
  for (const Step& task : plan.steps) {
    if (!task.is_task() || !is_for_install_only(task) ||
        (task.is_placed_by_user() && !is_asked_for)) {
      continue;
    }
    const Item& item = *task.item;
    const DeletePolicy policy = item.as_hook().policy;
    if (const auto hook = refilled.find(item.scope); hook != refilled.end()) {
      outcome.warn(item, fmt::format("{}; it stays a hook, because each sync creates {} anew",
                                     kRunsAgain, hook->second->label()));
    } else if (item.as_hook().lists(Event::remove)) {
      outcome.warn(item,
                   fmt::format("{}; it stays a hook, because it runs at a delete too", kRunsAgain));
    } else if (!is_asked_for && !policy.before_creation && !policy.on_success) {
      // Unfiltered, a task that nothing deletes does not run at each sync either.
      outcome.change(edits::SetLifetime{task.id, Lifetime::create_once});
      outcome.warn(item, fmt::format("{} if it changes", kRunsAgain));
    } else if (is_asked_for) {
      outcome.change(edits::SetLifetime{task.id, Lifetime::create_once});
      outcome.warn(item, std::string(kRunsAgain),
                   "it is an ordinary object, which runs again only if it changes");
      outcome.mark_asked_for();
    } else {
      outcome.warn(item, fmt::format("{}; with --run-once it does only if it changes", kRunsAgain));
    }
  }
}

}  // namespace

void add_later_sync_checks(const TargetOptions& options, Target& target) {
  target.omits = {checks::carry_durable_hooks, checks::keep_durable_hooks, checks::repeated_tasks};
  target.checks.insert(
      target.checks.end(),
      {{"durable-hook", Pass::contents, carry_durable},
       {"durable-hook", Pass::contents, keep_what_would_suffer, kOnce},
       {"install-only", Pass::lifetime, std::bind_front(run_once, options.runs_tasks_once)},
       {"early-prune", Pass::text, early_prune},
       {"unsynced-hook", Pass::review, unsynced_hook}});
}

}  // namespace hookfilter::argocd
