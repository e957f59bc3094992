#include "plan/stages.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace hookfilter {
namespace {

using Members = std::vector<const Step*>;

/// A step of a hook phase, and its place in Helm's order.
struct Hooked {
  const Step* step = nullptr;
  std::int64_t weight = 0;
  bool is_numbered = false;  ///< Its wave is written on it. All with that number share a stage.
  int tier = 0;  ///< Among equal weights, numbered steps come first, or last with a task.

  [[nodiscard]] auto key() const {
    const Item& item = *step->item;
    return std::tuple(weight, tier, std::string_view(item.object.name), item.kind_rank, &item);
  }
};

std::vector<Hooked> in_helm_order(const Members& steps) {
  std::vector<Hooked> hooks;
  std::set<std::int64_t> numbers_of_tasks;
  for (const Step* step : steps) {
    std::optional<Wave> number = step->stored_wave;
    if (!number && step->item->hook) {
      number = step->authors_wave;
    }
    hooks.push_back({step, number.value_or(step->weight), number.has_value()});
    if (number && step->is_task()) {
      numbers_of_tasks.insert(*number);
    }
  }
  for (Hooked& hook : hooks) {
    if (hook.is_numbered) {
      hook.tier = numbers_of_tasks.contains(hook.weight) ? 1 : -1;
    }
  }
  std::ranges::stable_sort(hooks, {}, &Hooked::key);
  return hooks;
}

void add_stage(Stages& stages, Stage stage, const Members& members) {
  stages.all.push_back(stage);
  for (const Step* step : members) {
    stages.slots[step->id] = stage.slot;
  }
}

/// Adds the stages of a hook phase from `slot` on, and returns the slot of whatever follows them.
Slot add_hook_stages(Stages& stages, Phase phase, Slot slot, const Members& steps) {
  const std::vector<Hooked> hooks = in_helm_order(steps);
  const Hooked* previous = nullptr;
  for (const Hooked& hook : hooks) {
    const bool is_alike =
        previous != nullptr && previous->weight == hook.weight && previous->tier == hook.tier;
    if (!is_alike || (previous->step->is_task() && !hook.is_numbered)) {
      stages.all.push_back({slot, phase, hook.step->stored_wave, is_alike, hook.is_numbered});
      slot += kRoom;
    }
    stages.slots[hook.step->id] = stages.all.back().slot;
    previous = &hook;
  }
  return slot;
}

std::optional<Wave> stored_setup_wave(const Members& steps) {
  std::optional<Wave> wave;
  for (const Step* step : steps) {
    wave = step->stored_wave ? std::min(*step->stored_wave, wave.value_or(0)) : wave;
  }
  return wave;
}

/// A task that was moved to main may call any workload of its release, so it joins the last.
std::map<Wave, Members> main_stages(const Members& steps) {
  std::map<ScopeId, Wave> last_workloads;
  for (const Step* step : steps) {
    if (!step->is_task() && step->object().may_be_called()) {
      const Wave wave = step->authors_wave.value_or(0);
      Wave& last = last_workloads.try_emplace(step->item->scope, wave).first->second;
      last = std::max(last, wave);
    }
  }
  std::map<Wave, Members> stages{{0, {}}};
  for (const Step* step : steps) {
    const Wave usual = step->is_task() && step->moved ? last_workloads[step->item->scope] : 0;
    // The sync wave of a hook that a rule has moved here was meant for another phase.
    const bool has_own = step->placement != Placement::repair;
    stages[has_own ? step->authors_wave.value_or(usual) : usual].push_back(step);
  }
  return stages;
}

}  // namespace

Phase Stages::phase_at(Slot slot) const {
  const Stage& stage = *std::ranges::lower_bound(all, slot, {}, &Stage::slot);
  return stage.phase == Phase::main && slot < of(Phase::main).front().slot ? Phase::pre
                                                                           : stage.phase;
}

Stages stages_of(const Plan& plan) {
  std::map<Phase, Members> homes;
  for (const Step& step : plan.steps) {
    homes[step.home].push_back(&step);
  }
  Stages stages{.slots = std::vector<Slot>(plan.ids)};
  const Slot start = -kRoom * static_cast<Slot>(homes[Phase::pre].size() + 2);
  add_stage(stages, {start, Phase::setup, stored_setup_wave(homes[Phase::setup])},
            homes[Phase::setup]);
  add_hook_stages(stages, Phase::pre, start + kRoom, homes[Phase::pre]);
  for (const auto& [wave, members] : main_stages(homes[Phase::main])) {
    add_stage(stages, {wave, Phase::main}, members);
  }
  const Slot end = add_hook_stages(stages, Phase::post, kAfterMain + kRoom, homes[Phase::post]);
  add_stage(stages, {end, Phase::post}, {});
  return stages;
}

}  // namespace hookfilter
