#include "rules/moves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"

namespace hookfilter {

Edge edge_of_use(const Step& needed, const Step& user) {
  const bool shares_wave = !user.in_hook_phase() || needed.object().is_claim();
  return {needed.id, user.id, shares_wave ? Until::applied : Until::ready, Strength::seen,
          Reason::uses};
}

bool helm_would_delete(const Item& item, Phase phase) {
  if (!item.hook || !under_helm::loses_data_as_hook(item)) {
    return false;
  }
  // With main it can become ordinary, unless the pre-install hooks would then lack it. A hook for a
  // delete or a test alone holds nothing of the release's.
  return phase == Phase::main ? item.hook->lists({Event::install, Phase::pre})
                              : item.hook->is_deployed();
}

bool can_come_first(const Plan& plan, const Step& needed, const Step& user) {
  const Behaviour& consumer = plan.consumer;
  if (needed.is_fixed() ||
      (consumer.runs_helm_hooks() && helm_would_delete(*needed.item, user.phase))) {
    return false;
  }
  // Helm gets one main for all events, and the install's plan decides what that holds.
  if (consumer.runs_helm_hooks() && user.phase == Phase::main && user.event != Event::install) {
    return false;
  }
  // Under Helm, or before a PreSync hook that is kept as written, only a hook can precede main.
  const bool hooks_only = consumer.runs_helm_hooks() || under_argo::runs_as_written(user, consumer);
  return !hooks_only || user.phase != Phase::pre || !needed.is_lasting();
}

bool is_open_task(const Step& step, const Plan& plan) {
  return step.is_task() && !under_argo::runs_as_written(step, plan.consumer) &&
         (!step.is_fixed() || step.placement == Placement::author);
}

Obstacles::Obstacles(const Plan& plan)
    : plan_(plan), index_(plan), data_(*plan.inventory, [this](Use use) {
        const Step* needed = index_.serving(Phase::post, use.identity);
        return needed != nullptr && needed->phase == Phase::post &&
               helm_would_delete(*needed->item, Phase::main);
      }) {}

std::optional<std::string> Obstacles::of(const Step& task) {
  if (task.is_fixed()) {
    return plan_.consumer.runs_helm_hooks()
               ? "it stays a hook, because Helm could not upgrade it as an ordinary Job"
               : "it keeps the sync wave that the chart gives it";
  }
  if (plan_.consumer.runs_helm_hooks()) {
    if (const std::vector<Identity> data = data_.among_needs_of(*task.item); !data.empty()) {
      return fmt::format(
          "it stays a hook, because it uses {}, and Helm deletes that hook before the ordinary "
          "objects come",
          index_.first(data.front())->label());
    }
  }
  return std::nullopt;
}

Outcome take_support_along(const Plan& plan) {
  Outcome outcome(plan);
  const auto has_moved = [](const Step& step) {
    return step.object().spec.is_workload() && step.moved && !step.is_fixed() && step.item->hook;
  };
  if (std::ranges::none_of(plan.steps, has_moved)) {
    return outcome;
  }
  // A consumer that gets each phase on its own needs the support again for the tasks that stay.
  std::vector<bool> is_used_in_post(plan.inventory->identities());
  UseWalk staying(*plan.inventory);
  for (const Step& step : plan.steps) {
    if (step.phase == Phase::post && step.is_task() &&
        plan.consumer.delivery == Delivery::by_phase) {
      for (const Use& use : staying.next(*step.item)) {
        is_used_in_post[use.identity] = true;
      }
    }
  }
  const StepIndex index(plan);
  UseWalk moving(*plan.inventory);
  std::vector<bool> is_taken(plan.ids);
  for (const Step& task : plan.steps) {
    for (const Use& use : has_moved(task) ? moving.next(*task.item) : std::vector<Use>()) {
      const Step* used = index.serving(task.phase, use.identity);
      if (used == nullptr || used->phase != Phase::post || used->is_fixed() || is_taken[used->id]) {
        continue;
      }
      is_taken[used->id] = true;
      outcome.change(Edge{used->id, task.id, Until::applied, Strength::seen, Reason::uses});
      if (is_used_in_post[use.identity] && used->item->role == Role::support) {
        outcome.add(*used);
      }
    }
  }
  return outcome;
}

}  // namespace hookfilter
