// Which objects Argo CD is to prune only after all else.

#include <map>
#include <set>

#include "model/uses.hpp"
#include "rules/lifetime/operators.hpp"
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
  return step.phase == Phase::pre || (step.phase == Phase::setup && item.is_needed) ||
         (step.phase == Phase::post && item.object.spec.is_workload() && !step.is_task());
}

/// For each release that has one, the first item in Helm's order that upsets pruning.
std::map<ScopeId, const Item*> causes_in(const Plan& plan, const Outcome& outcome) {
  std::map<ScopeId, const Item*> items;
  for (const Step& step : plan.steps) {
    if (outcome.applies_to(*step.item) && upsets_pruning(step)) {
      const Item*& first = items.try_emplace(step.item->scope, step.item).first->second;
      first = runs_before(*step.item, *first) ? step.item : first;
    }
  }
  return items;
}

/// What the next version of the chart may well turn into Sync hooks: an ordinary Job, and what a
/// Job of that phase uses. Argo CD would take the prune of such an object for the run of the hook,
/// unless that comes first.
std::vector<bool> likely_hooks(const Plan& plan) {
  std::vector<bool> found(plan.inventory->identities());
  if (std::ranges::any_of(plan.steps, [](const Step& step) { return step.item->was_filtered(); })) {
    return found;
  }
  UseWalk walk(*plan.inventory);
  const std::vector<Moment> moments = moments_of(plan);
  for (std::size_t i = 0; i < moments.size(); ++i) {
    const Step& step = plan.steps[i];
    if ((step.is_task() || step.object().is_job()) && moments[i].phase == Phase::main) {
      found[step.item->identity] = !step.is_task() && !step.item->given_role;
      for (const Use& use : walk.next(*step.item)) {
        found[use.identity] = true;
      }
    }
  }
  return found;
}

}  // namespace

void early_prune(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  const std::map<ScopeId, const Item*> causes = causes_in(plan, outcome);
  for (const auto& [release, cause] : causes) {
    outcome.report(
        *cause,
        {.message = "would make Argo CD prune too early",
         .evidence = {"It is in another sync wave than usual, and that moves the prunes as well.",
                      "A database that a later version drops could be deleted before its backup."},
         .repair = "the ordinary objects are pruned last",
         .is_side_effect = true});
  }
  // All that is pruned last goes at once, so an operator's resources have to go earlier. A database
  // is the exception: it may then keep its finalizer, but it is not gone before its backup has run.
  std::set<const Step*> early;
  for (const Step* step : causes.empty() ? std::vector<const Step*>() : operated_resources(plan)) {
    if (!step->object().holds_data()) {
      early.insert(step);
    }
  }
  const std::vector<bool> may_become_hook = likely_hooks(plan);
  for (const Step& step : plan.steps) {
    const bool is_last =
        causes.empty() ? may_become_hook[step.item->identity] && !step.object().may_hold_data()
                       : !early.contains(&step);
    if (is_last && !is_hook(step) && !step.is_kept()) {
      outcome.change(edits::Ask{step.id, &Step::is_pruned_last});
    }
  }
}

}  // namespace hookfilter::argocd
