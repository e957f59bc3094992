#include "plan/arrange.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"
#include "plan/schedule.hpp"
#include "plan/stages.hpp"
#include "plan/teardown.hpp"
#include "plan/under_helm.hpp"

namespace hookfilter {
namespace {

/// Takes each step that an edge has brought ahead out of its stage. Returns whether any left.
bool leave_stages(Plan& plan, const Schedule& scheduled) {
  bool has_left = false;
  for (Step& step : plan.steps) {
    if (scheduled.appointments[step.id].cause->why != Reason::stage &&
        step.placement != Placement::edges) {
      step.placement = Placement::edges;
      step.moved = has_left = true;
      step.stored_wave.reset();
    }
  }
  return has_left;
}

/// A slot that has steps.
struct Numbered {
  Slot slot = 0;
  Stage stage;
  Wave wave = 0;
};

std::vector<Numbered> number_slots(std::vector<Slot> slots, const StagedGraph& staged) {
  const std::vector<Slot>& barriers = staged.graph.barriers;
  const auto slot_of = [&](auto stage) {
    return barriers[static_cast<std::size_t>(stage - staged.stages.begin())];
  };
  const auto main = std::ranges::equal_range(staged.stages, Phase::main, {}, &Stage::phase);
  const Wave lowest = slot_of(main.begin());
  const Wave highest = slot_of(main.end() - 1);

  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  std::vector<Numbered> numbered;
  for (const Slot slot : slots) {
    // A slot between two barriers holds what the later one's steps need. Before main, that is pre.
    const auto barrier = std::ranges::lower_bound(barriers, slot);
    Stage stage = staged.stages[static_cast<std::size_t>(barrier - barriers.begin())];
    if (*barrier != slot) {
      stage = {stage.phase == Phase::main && slot < lowest ? Phase::pre : stage.phase};
    }
    numbered.push_back({slot, stage, slot});
  }

  Wave wave = highest;
  for (Numbered& entry : numbered) {
    if (entry.stage.phase > Phase::main) {
      entry.wave = wave = std::max(wave + 1, entry.stage.stored_wave.value_or(wave));
    }
  }
  wave = lowest;
  std::for_each(numbered.rbegin(), numbered.rend(), [&](Numbered& entry) {
    if (entry.stage.phase < Phase::main) {
      entry.wave = wave = std::min(wave - 1, entry.stage.stored_wave.value_or(wave));
    }
  });
  return numbered;
}

void assign_waves(Plan& plan, const StagedGraph& staged, const Schedule& scheduled) {
  std::vector<Slot> slots;
  slots.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    slots.push_back(scheduled.appointments[step.id].slot);
  }
  const std::vector<Numbered> numbered = number_slots(std::move(slots), staged);
  for (Step& step : plan.steps) {
    const auto entry = std::ranges::lower_bound(numbered, scheduled.appointments[step.id].slot, {},
                                                &Numbered::slot);
    step.phase = entry->stage.phase;
    step.wave = entry->wave;
    step.runs_twice &= step.phase == Phase::pre;
  }
}

/// How the steps of one wave are listed where no edge orders them: in Helm's order of kinds, and
/// then as they came. Hooks follow the ordinary objects of their kind, by name. In a hook phase,
/// and for a consumer that runs tasks as they are listed, hooks follow all others and tasks come
/// last.
auto listing_key(const Step& step, const Behaviour& consumer) {
  const Item& item = *step.item;
  const bool is_hook = item.hook.has_value();
  int group = 0;
  std::size_t kind = item.kind_rank;
  if (step.in_hook_phase() && is_hook) {
    group = step.is_task() ? 2 : 1;
    kind = 0;
  } else if (consumer.ordering == Ordering::sequence && !step.is_lasting()) {
    group = step.is_task() ? 2 : 1;
  } else if (step.event == Event::remove && !step.in_hook_phase()) {
    group = teardown_rank(item.object);
  }
  if (is_hook && item.object.traits.custom != nullptr && !item.object.spec.is_workload() &&
      !step.is_task()) {
    kind = 0;  // It provides for the workloads, as a Secret would.
  }
  const bool by_name = step.in_hook_phase() || (is_hook && step.phase == Phase::main);
  const auto text = [&](const std::string& part) {
    return by_name ? std::string_view(part) : std::string_view();
  };
  return std::tuple(step.wave, group, kind, text(step.name()), item.kind_rank, text(item.object.ns),
                    &item, step.id);
}

void sort_steps(Plan& plan, const Schedule& scheduled) {
  std::vector<decltype(listing_key(plan.steps.front(), plan.consumer))> keys;
  keys.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    keys.push_back(listing_key(step, plan.consumer));
  }
  if (!std::ranges::is_sorted(keys)) {
    std::ranges::stable_sort(keys);
  }
  std::vector<StepId> order;
  order.reserve(keys.size());
  for (const auto& key : keys) {
    order.push_back(std::get<7>(key));
  }
  // A workload keeps the place that its name or its kind gives it, since its Pods wait for what
  // they use. A second pass lacks those edges, and so lists it in the same place.
  const std::vector<Step*> steps = steps_by_id(plan);
  std::vector<const Edge*> edges = scheduled.within_slots;
  std::erase_if(edges, [&](const Edge* edge) {
    const Step& then = *steps[edge->then];
    return (then.in_hook_phase() || !built_in_group(steps[edge->first]->object().kind)) &&
           then.object().spec.is_workload() && !then.is_task();
  });
  order = in_order(order, edges, plan.ids);
  if (std::ranges::equal(order, plan.steps, {}, {}, &Step::id)) {
    return;
  }
  std::vector<Step> sorted;
  sorted.reserve(order.size());
  for (const StepId id : order) {
    sorted.push_back(std::move(*steps[id]));
  }
  plan.steps = std::move(sorted);
}

/// Copies what reports and consumers need to know of the edges to the steps.
void record_edges(Plan& plan, const Schedule& scheduled) {
  const std::vector<Step*> steps = steps_by_id(plan);
  // Backwards, because a step takes the weight of the later one that it serves.
  std::for_each(plan.steps.rbegin(), plan.steps.rend(), [&](Step& step) {
    step.after.clear();
    step.preconditions.clear();
    step.cause.reset();
    if (const Edge& edge = *scheduled.appointments[step.id].cause; edge.why != Reason::stage) {
      step.cause = {edge, steps[edge.then]->item};
      step.weight = under_helm::moment_of(*steps[edge.then]).weight;
    }
  });
  for (const Edge& edge : plan.edges) {
    // Steps are in the plan's order by now, so this leaves out an edge that had to be broken.
    if (edge.must_be_awaited() && steps[edge.first] < steps[edge.then]) {
      steps[edge.then]->preconditions.push_back({edge, steps[edge.first]->item});
    }
  }
  for (const Edge* edge : scheduled.within_slots) {
    std::vector<const Item*>& after = steps[edge->then]->after;
    const Item* first = steps[edge->first]->item;
    if (edge->until == Until::complete && plan.consumer.orders_within_wave() &&
        !holds(after, first)) {
      after.push_back(first);
    }
  }
}

}  // namespace

void arrange(Plan& plan) {
  StagedGraph staged = graph_of(plan);
  Schedule scheduled = schedule(staged.graph);
  // Once a task has left, the hooks on either side of it share a stage.
  while (leave_stages(plan, scheduled)) {
    staged = graph_of(plan);
    scheduled = schedule(staged.graph);
  }
  assign_waves(plan, staged, scheduled);
  sort_steps(plan, scheduled);
  record_edges(plan, scheduled);
}

}  // namespace hookfilter
