// From slots to numbered waves, and the order of the steps within each.

#include <tuple>

#include "base/digraph.hpp"
#include "plan/stages.hpp"
#include "plan/teardown.hpp"

namespace hookfilter {
namespace {

/// A slot that has steps.
struct Numbered {
  Stage stage;
  Wave wave = 0;
};

std::vector<Numbered> number_slots(std::vector<Slot> slots, const Stages& stages) {
  std::ranges::sort(slots);
  slots.erase(std::unique(slots.begin(), slots.end()), slots.end());
  std::vector<Numbered> numbered;
  for (const Slot slot : slots) {
    const Stage& stage = *std::ranges::lower_bound(stages.all, slot, {}, &Stage::slot);
    numbered.push_back({stage.slot == slot ? stage : Stage{slot, stages.phase_at(slot)}, slot});
  }
  Wave wave = stages.of(Phase::main).back().slot;
  for (Numbered& entry : numbered) {
    if (entry.stage.phase > Phase::main) {
      entry.wave = wave = std::max(wave + 1, entry.stage.stored_wave.value_or(wave));
    }
  }
  wave = stages.of(Phase::main).front().slot;
  std::for_each(numbered.rbegin(), numbered.rend(), [&](Numbered& entry) {
    if (entry.stage.phase < Phase::main) {
      entry.wave = wave = std::min(wave - 1, entry.stage.stored_wave.value_or(wave));
    }
  });
  return numbered;
}

/// How the steps of one wave are listed where nothing else orders them: in Helm's order of kinds,
/// and then as they came. Hooks follow the ordinary objects of their kind, by name. In a hook
/// phase, and for a target that runs tasks as they are listed, hooks follow all others and tasks
/// come last.
auto listing_key(const Step& step, const Target& target) {
  const Item& item = *step.item;
  const bool is_hook = item.hook.has_value();
  int group = 0;
  std::size_t kind = item.kind_rank;
  if (step.in_hook_phase() && is_hook) {
    group = step.is_task() ? 2 : 1;
    kind = 0;
  } else if (target.ordering == Ordering::sequence && !step.is_lasting()) {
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

/// An earlier run has listed the tasks of a wave in their order, and nothing else records that.
void add_stored_order(const Plan& plan, std::vector<Digraph::Arc>& arcs) {
  std::vector<const Step*> tasks;
  for (const Step& step : plan.steps) {
    if (step.is_task() && step.placement == Placement::earlier_run) {
      tasks.push_back(&step);
    }
  }
  std::ranges::sort(tasks, {}, [](const Step* task) { return std::pair(task->wave, task->item); });
  for (std::size_t i = 1; i < tasks.size(); ++i) {
    if (tasks[i - 1]->wave == tasks[i]->wave) {
      arcs.push_back({tasks[i]->id, tasks[i - 1]->id});
    }
  }
}

}  // namespace

void assign_waves(Plan& plan, const Stages& stages, std::span<const Slot> slots) {
  std::vector<Slot> taken;
  taken.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    taken.push_back(slots[step.id]);
  }
  const std::vector<Numbered> numbered = number_slots(std::move(taken), stages);
  for (Step& step : plan.steps) {
    const auto entry = std::ranges::lower_bound(numbered, slots[step.id], {},
                                                [](const Numbered& one) { return one.stage.slot; });
    step.phase = entry->stage.phase;
    step.wave = entry->wave;
    step.runs_twice &= step.phase == Phase::pre;
  }
  list_steps(plan);
}

void arrange(Plan& plan) {
  const Stages stages = stages_of(plan);
  assign_waves(plan, stages, stages.slots);
}

void list_steps(Plan& plan) {
  std::vector<decltype(listing_key(plan.steps.front(), plan.target))> keys;
  std::vector<Digraph::Arc> arcs;
  keys.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    keys.push_back(listing_key(step, plan.target));
    for (const StepId earlier : step.follows) {
      arcs.push_back({step.id, earlier});
    }
  }
  add_stored_order(plan, arcs);
  if (!std::ranges::is_sorted(keys)) {
    std::ranges::stable_sort(keys);
  }
  std::vector<StepId> order;
  order.reserve(keys.size());
  for (const auto& key : keys) {
    order.push_back(std::get<7>(key));
  }
  if (!arcs.empty()) {
    order = Digraph(plan.ids, std::move(arcs)).post_order(order);
  }
  if (std::ranges::equal(order, plan.steps, {}, {}, &Step::id)) {
    return;
  }
  const std::vector<Step*> steps = steps_by_id(plan);
  std::vector<Step> sorted;
  sorted.reserve(order.size());
  for (const StepId id : order) {
    sorted.push_back(std::move(*steps[id]));
  }
  plan.steps = std::move(sorted);
}

std::vector<Timing> play_waves(const Plan& plan) {
  std::vector<Timing> timings(plan.ids);
  const bool takes_turns = plan.target.ordering == Ordering::sequence;
  std::size_t stage = 0;
  std::size_t position = 0;
  for (const std::span<const Step> wave : waves_of(plan.steps)) {
    for (const Step& step : wave) {
      timings[step.id] = {.applied = stage, .position = position++};
      if (takes_turns && step.is_task()) {
        timings[step.id].awaited = stage++;
      }
    }
    for (const Step& step : wave) {
      if (plan.target.awaits(step) && !timings[step.id].awaited) {
        timings[step.id].awaited = stage;
      }
    }
    ++stage;
  }
  return timings;
}

}  // namespace hookfilter
