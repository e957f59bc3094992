#include "rules/needs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/postponement.hpp"

namespace hookfilter {
namespace {

struct Need {
  const Step* first = nullptr;  ///< nullptr if the event leaves it out.
  const Step* then = nullptr;
  Identity identity = 0;
};

/// During a delete or a test, only the order of the hooks is open.
std::vector<Need> needs_in(const Plan& plan) {
  std::vector<Need> needs;
  if (std::ranges::all_of(plan.steps, [](const Step& step) { return step.item->needs.empty(); })) {
    return needs;
  }
  const StepIndex index(plan);
  for (const Step& step : plan.steps) {
    for (const Identity identity : step.item->needs) {
      const Step* first = index.serving(step.phase, identity);
      if (deploys(plan.event) ||
          (first != nullptr && step.in_hook_phase() && first->phase == step.phase)) {
        needs.push_back({first, &step, identity});
      }
    }
  }
  return needs;
}

/// Whether the consumer can be given the two in that order.
bool can_order(const Plan& plan, const Need& need) {
  if (need.first == nullptr || need.then->phase == Phase::setup) {
    return false;
  }
  const Step& first = *need.first;
  const Step& then = *need.then;
  // Helm, and Argo CD for a hook kept as written, allow a new order only within one hook phase.
  const bool keeps_phases =
      plan.consumer.runs_helm_hooks() || under_argo::runs_as_written(first, plan.consumer) ||
      (under_argo::runs_as_written(then, plan.consumer) && then.phase == Phase::pre);
  return !keeps_phases || (first.phase == then.phase && first.in_hook_phase() && !first.is_fixed());
}

Postponement postponement_for(const Plan& plan, std::span<const Need> needs) {
  std::vector<const Step*> staying;
  for (const Need& need : needs) {
    if (need.first != nullptr && need.first->object().spec.is_workload() &&
        !need.first->is_placed_by_user()) {
      staying.push_back(need.first);
    }
  }
  return {plan, staying};
}

/// A workload, and what workloads use, stay in main if they can: others may rely on them in ways
/// that nothing shows.
bool goes_later(const Need& need, const Postponement& postponement) {
  const Item& item = *need.then->item;
  const bool is_relied_on =
      item.object.spec.is_workload() || item.is_used || item.object.is_service();
  return need.first->wave >= need.then->wave && postponement.can_move(*need.then) &&
         (need.first->is_placed_by_user() || !is_relied_on);
}

Edge edge_of(const Need& need) {
  return {need.first->id, need.then->id, Until::ready, Strength::user, Reason::needs};
}

}  // namespace

Outcome bring_needed_ahead(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<Need> needs = needs_in(plan);
  if (needs.empty()) {
    return outcome;
  }
  const Postponement postponement = postponement_for(plan, needs);
  for (const Need& need : needs) {
    if (!can_order(plan, need) || goes_later(need, postponement)) {
      continue;
    }
    const Step& first = *need.first;
    if (first.is_placed_by_user() && first.wave >= need.then->wave &&
        (first.phase != need.then->phase || !first.in_hook_phase())) {
      throw Error(fmt::format("{}: {} needs {}, but --move has put that in {}, which is too late",
                              need.then->object().location.str(), need.then->label(), first.label(),
                              name_of(first.phase)));
    }
    outcome.change(edge_of(need));
  }
  return outcome;
}

Outcome postpone_the_needy(const Plan& plan) {
  Outcome outcome(plan);
  std::vector<Need> needs = needs_in(plan);
  std::set<std::pair<StepId, StepId>> linked;
  for (const Edge& edge : plan.edges) {
    if (edge.why == Reason::needs) {
      linked.emplace(edge.first, edge.then);
    }
  }
  if (needs.empty()) {
    return outcome;
  }
  Postponement postponement = postponement_for(plan, needs);
  for (const Need& need : needs) {
    if (can_order(plan, need) && !linked.contains({need.first->id, need.then->id})) {
      if (goes_later(need, postponement)) {
        postponement.add(*need.then, *need.first);
      }
      outcome.change(edge_of(need));
    }
  }
  postponement.finish(outcome);
  return outcome;
}

Outcome checks::unmet_need(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<Need> needs = needs_in(plan);
  if (needs.empty()) {
    return outcome;
  }
  const Behaviour& consumer = plan.consumer;
  const std::vector<under_argo::Moment> moments =
      consumer.runs_argo_hooks() ? under_argo::moments_of(plan) : std::vector<under_argo::Moment>();
  std::vector<std::size_t> tasks_before{0};
  for (const Step& step : plan.steps) {
    tasks_before.push_back(tasks_before.back() + (step.is_task() ? 1 : 0));
  }
  const auto is_met = [&](const Step& first, const Step& then) {
    const auto a = static_cast<std::size_t>(&first - plan.steps.data());
    const auto b = static_cast<std::size_t>(&then - plan.steps.data());
    if (first.phase == Phase::setup) {
      return a < b;
    }
    if (consumer.runs_argo_hooks()) {
      return deploys(plan.event) && moments[a] < moments[b];
    }
    if (consumer.runs_helm_hooks()) {
      return first.wave < then.wave && under_helm::moment_of(first) < under_helm::moment_of(then);
    }
    return first.wave < then.wave && (!consumer.merges_waves || first.phase != then.phase ||
                                      tasks_before[a] != tasks_before[b + 1]);
  };
  for (const Need& need : needs) {
    const Item& needed = *plan.inventory->item_of(need.identity);
    if (need.first != nullptr && !is_met(*need.first, *need.then)) {
      outcome.warn(*need.then->item,
                   fmt::format("needs {}, but the tool cannot be made to wait for that",
                               need.first->label()));
    } else if (need.first == nullptr &&
               (plan.may_install() || !needed.hook || !needed.hook->lists(Event::install))) {
      outcome.warn(*need.then->item,
                   fmt::format("needs {}, which this event leaves out", needed.object.label()));
    }
  }
  return outcome;
}

}  // namespace hookfilter
