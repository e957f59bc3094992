#include "plan/stages.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "plan/under_argo.hpp"

namespace hookfilter {
namespace {

/// The room before a stage, for the steps that edges bring ahead of it. It exceeds any sync wave.
constexpr Slot kRoom = Slot{1} << 32U;

using Members = std::vector<const Step*>;

/// A stage before it has a slot.
struct Draft {
  Members members;
  std::optional<Wave> stored_wave;
  /// What has to come just before the next stage joins this one.
  bool adjoins_next = false;
};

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

std::vector<Hooked> in_helm_order(const Members& steps, const Behaviour& consumer) {
  std::vector<Hooked> hooks;
  std::set<std::int64_t> numbers_of_tasks;
  for (const Step* step : steps) {
    std::optional<Wave> number = step->stored_wave;
    if (!number && step->item->hook) {
      number = under_argo::authors_wave(*step, consumer);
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

std::vector<Draft> hook_stages(const Members& steps, const Plan& plan) {
  std::vector<bool> awaits_needs(plan.ids);
  for (const Edge& edge : plan.edges) {
    awaits_needs[edge.then] = awaits_needs[edge.then] || edge.until == Until::ready;
  }
  std::vector<Draft> drafts;
  const Hooked* previous = nullptr;
  for (const Hooked& hook : in_helm_order(steps, plan.consumer)) {
    if (previous == nullptr || previous->weight != hook.weight || previous->tier != hook.tier ||
        (previous->step->is_task() && !hook.is_numbered)) {
      drafts.push_back({.stored_wave = hook.step->stored_wave});
    } else if (awaits_needs[hook.step->id] && !hook.is_numbered) {
      drafts.back().adjoins_next = true;
      drafts.emplace_back();
    }
    drafts.back().members.push_back(hook.step);
    previous = &hook;
  }
  return drafts;
}

Draft setup_stage(Members steps) {
  Draft draft{.members = std::move(steps)};
  for (const Step* step : draft.members) {
    if (step->stored_wave) {
      draft.stored_wave = std::min(*step->stored_wave, draft.stored_wave.value_or(0));
    }
  }
  return draft;
}

/// A task that was moved to main may call any workload of its release, so it joins the last.
std::map<Wave, Members> main_stages(const Members& steps, const Behaviour& consumer) {
  std::map<ReleaseId, Wave> last_workloads;
  for (const Step* step : steps) {
    if (!step->is_task() && step->object().may_be_called()) {
      const Wave wave = under_argo::authors_wave(*step, consumer).value_or(0);
      Wave& last = last_workloads.try_emplace(step->item->release, wave).first->second;
      last = std::max(last, wave);
    }
  }
  std::map<Wave, Members> stages{{0, {}}};
  for (const Step* step : steps) {
    const Wave usual = step->is_task() && step->moved ? last_workloads[step->item->release] : 0;
    // The sync wave of a hook that a rule has moved here was meant for another phase.
    const bool has_own = step->placement != Placement::repair;
    stages[has_own ? under_argo::authors_wave(*step, consumer).value_or(usual) : usual].push_back(
        step);
  }
  return stages;
}

/// An earlier run has listed the tasks of a wave in their order, with the hooks that they may call,
/// and nothing else records that.
std::vector<Edge> stored_order(const Plan& plan) {
  Members steps;
  for (const Step& step : plan.steps) {
    if (step.item->hook && step.item->was_filtered() &&
        (step.is_task() || (step.home == Phase::main && step.object().is_active() &&
                            !step.object().spec.is_workload()))) {
      steps.push_back(&step);
    }
  }
  const auto wave_of = [](const Step* step) { return std::pair(step->home, step->stored_wave); };
  std::ranges::sort(steps, {},
                    [&](const Step* step) { return std::pair(wave_of(step), step->item); });
  std::vector<Edge> edges;
  for (std::size_t i = 1; i < steps.size(); ++i) {
    if (wave_of(steps[i - 1]) == wave_of(steps[i])) {
      edges.push_back(
          {steps[i - 1]->id, steps[i]->id, Until::applied, Strength::habit, Reason::helm_order});
    }
  }
  return edges;
}

class GraphBuilder {
 public:
  explicit GraphBuilder(const Plan& plan)
      : result_{.graph = {.steps = plan.ids, .orders_tasks = plan.consumer.orders_within_wave()}} {
    result_.graph.edges.reserve(plan.edges.size() + plan.steps.size());
    result_.graph.edges = plan.edges;
  }

  void add(Stage stage, Slot slot, const Members& members) {
    Graph& graph = result_.graph;
    const StepId barrier = graph.steps + graph.barriers.size();
    graph.barriers.push_back(slot);
    result_.stages.push_back(stage);
    for (const Step* step : members) {
      graph.edges.push_back({barrier, step->id, Until::ready,
                             step->is_fixed() ? Strength::user : Strength::habit, Reason::stage});
    }
  }

  /// Adds stages from `slot` on, and returns the slot of whatever follows them.
  Slot add(Phase phase, Slot slot, const std::vector<Draft>& drafts) {
    for (const Draft& draft : drafts) {
      add({phase, draft.stored_wave}, slot, draft.members);
      slot += draft.adjoins_next ? 1 : kRoom;
    }
    return slot;
  }

  StagedGraph take() { return std::move(result_); }

 private:
  StagedGraph result_;
};

}  // namespace

StagedGraph graph_of(const Plan& plan) {
  std::map<Phase, Members> homes;
  Members without_stage;
  for (const Step& step : plan.steps) {
    (step.placement == Placement::edges ? without_stage : homes[step.home]).push_back(&step);
  }
  const std::vector<Draft> pre = hook_stages(homes[Phase::pre], plan);
  const Slot start = -kRoom * static_cast<Slot>(pre.size() + 2);

  GraphBuilder builder(plan);
  builder.add(Phase::pre, builder.add(Phase::setup, start, {setup_stage(homes[Phase::setup])}),
              pre);
  for (const auto& [wave, members] : main_stages(homes[Phase::main], plan.consumer)) {
    builder.add({Phase::main}, wave, members);
  }
  const Slot end = builder.add(Phase::post, 2 * kRoom, hook_stages(homes[Phase::post], plan));
  builder.add({Phase::post}, end, without_stage);
  StagedGraph staged = builder.take();
  std::ranges::copy(stored_order(plan), std::back_inserter(staged.graph.edges));
  return staged;
}

}  // namespace hookfilter
