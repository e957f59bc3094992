// The rule that keeps Helm's order among the tasks that run with main.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <optional>

#include "rules/checks.hpp"
#include "rules/helm_runs.hpp"
#include "rules/moves.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

constexpr Wave kNoFloor = std::numeric_limits<Wave>::min();

using Chain = std::vector<const Step*>;

/// The first sync is an install, and Helm would not run this task then. So the tasks of an install
/// must not wait for it: it may well fail, or wait for them.
bool is_for_upgrades(const Step& task, const Plan& plan) {
  return plan.event == Event::sync && !task.item->as_hook().lists(Event::install);
}

/// Whether it is a task that runs with main, or a post task that an edge has brought further ahead.
bool has_joined(const Step& step) {
  return step.is_task() && (step.phase == Phase::main ||
                            (step.phase == Phase::pre && step.home == Phase::post && step.cause));
}

/// How far ahead of main tasks can go before they might call something that is not there yet.
class Floors {
 public:
  explicit Floors(const Plan& plan)
      : inventory_(*plan.inventory), waits_(plan), grants_(inventory_, &Use::granted) {
    for (const Step& step : plan.steps) {
      if (step.phase != Phase::main || step.is_task()) {
        continue;
      }
      raise(last_objects_, step);
      if (!waits_.awaited_by(step).empty()) {
        waiters_[step.item->release].push_back(&step);
      } else if (step.object().may_be_called()) {
        raise(last_callees_, step);
      }
    }
  }

  /// For each task of `chain`, the lowest wave that it, and so each later one, can safely have.
  std::vector<Wave> of(const Chain& chain) {
    const Item& first = *chain.front()->item;
    std::vector<Wave> floors(chain.size() + 1, wave_in(last_callees_, first));
    std::map<std::string_view, std::size_t> counts;
    for (std::size_t i = 0; i < chain.size(); ++i) {
      const Step& task = *chain[i];
      counts.try_emplace(task.object().given_name(), i + 1);
      // With RBAC, a task can read any object from the API server.
      if (!grants_.among_needs_of(*task.item).empty()) {
        floors[i] = std::max(floors[i], wave_in(last_objects_, first));
      }
      floors[i] = task.is_fixed() ? std::max(floors[i], task.wave) : floors[i];
    }
    // A workload can answer only the tasks that come after the one it waits for.
    for (const Step* waiter : waiters_[first.release]) {
      std::size_t unanswered = 0;
      for (const std::string_view name : waits_.awaited_by(*waiter)) {
        unanswered = std::max(unanswered, counts.contains(name) ? counts.at(name) : 0);
      }
      floors[unanswered] = std::max(floors[unanswered], waiter->wave);
    }
    for (std::size_t i = 1; i < floors.size(); ++i) {
      floors[i] = std::max(floors[i], floors[i - 1]);
    }
    return floors;
  }

 private:
  /// A task can call into another namespace of its chart, so a scope is the chart if that is known.
  using Scope = std::pair<std::string_view, std::string_view>;
  using Waves = std::map<Scope, Wave>;

  [[nodiscard]] Scope scope_of(const Item& item) const {
    const Release& release = inventory_.release_of(item);
    return {release.chart, release.chart.empty() ? release.ns : std::string_view()};
  }

  void raise(Waves& waves, const Step& step) const {
    Wave& wave = waves.try_emplace(scope_of(*step.item), step.wave).first->second;
    wave = std::max(wave, step.wave);
  }

  [[nodiscard]] Wave wave_in(const Waves& waves, const Item& item) const {
    const auto found = waves.find(scope_of(item));
    return found == waves.end() ? kNoFloor : found->second;
  }

  const Inventory& inventory_;
  Waits waits_;
  NeedSearch grants_;
  Waves last_objects_;
  Waves last_callees_;
  std::map<ReleaseId, std::vector<const Step*>> waiters_;
};

class TaskOrder {
 public:
  explicit TaskOrder(const Plan& plan)
      : plan_(plan), outcome_(plan), obstacles_(plan), floors_(plan), goes_along_(plan.ids) {}

  /// Brings the post hooks that Helm runs before a task of main to that task.
  void take_along(const HelmRun& run) {
    const Step* next = nullptr;
    for (auto turn = run.turns.rbegin(); turn != run.turns.rend() && turn->phase == Phase::post;
         ++turn) {
      const Step& step = *turn->step;
      if (step.event != plan_.event) {
        continue;
      }
      if (has_joined(step)) {
        next = &step;
      } else if (next != nullptr && can_go_along(step, *next)) {
        goes_along_[step.id] = wave_of(*next);
        outcome_.change(
            Edge{step.id, next->id, Until::applied, Strength::seen, Reason::helm_order});
        outcome_.warn(
            *step.item,
            fmt::format("comes before {} under Helm, and that task has moved", next->label()),
            "it moves too");
        next = step.is_task() ? &step : next;
      }
    }
  }

  /// Links each task of `run` that is with main to the one before it.
  void link(const HelmRun& run) {
    Chain chain;
    for (const auto& [step, phase] : run.turns) {
      if (step->event == plan_.event && step->is_task() && !step->item->ignores("task-order") &&
          (has_joined(*step) || goes_along_[step->id])) {
        chain.push_back(step);
      }
    }
    if (chain.size() < 2) {
      return;
    }
    if (plan_.event == Event::sync && run.event == Event::upgrade) {
      link_for_later_syncs(chain);
    } else if (plan_.consumer.ordering == Ordering::waves) {
      link_by_waves(chain);
    } else {
      for (std::size_t i = 1; i < chain.size(); ++i) {
        add_edge(*chain[i - 1], *chain[i], plan_.consumer.orders_within_wave(), Strength::seen);
      }
    }
  }

  Outcome take() { return std::move(outcome_); }

 private:
  /// The latest wave that it can have once it has gone along.
  [[nodiscard]] Wave wave_of(const Step& step) const {
    return goes_along_[step.id].value_or(step.wave);
  }

  bool can_go_along(const Step& step, const Step& next) {
    // Under Helm it would become ordinary, which is safe for a task alone.
    const bool is_movable = step.is_task() || !plan_.consumer.runs_helm_hooks();
    if (next.phase == Phase::pre &&
        std::ranges::any_of(step.item->calls, &Call::is_to_application)) {
      return false;
    }
    return step.phase == Phase::post && !goes_along_[step.id] && is_movable &&
           !step.item->ignores("task-order") &&
           (!is_for_upgrades(step, plan_) || is_for_upgrades(next, plan_)) && !obstacles_.of(step);
  }

  void add_edge(const Step& first, const Step& then, bool awaits, Strength strength) {
    outcome_.change(Edge{first.id, then.id, awaits ? Until::complete : Until::applied, strength,
                         Reason::helm_order});
  }

  /// Gives a task an earlier wave than the next one, unless it may call something in between.
  void link_by_waves(const Chain& chain) {
    const std::vector<Wave> floors = floors_.of(chain);
    Wave wave = wave_of(*chain.back());
    for (std::size_t i = chain.size() - 1; i-- > 0;) {
      const bool has_room = wave - 1 >= floors[i] || wave_of(*chain[i]) < wave;
      add_edge(*chain[i], *chain[i + 1], has_room, Strength::seen);
      wave = std::min(wave_of(*chain[i]), has_room ? wave - 1 : wave);
    }
  }

  /// One output has one order. Where the upgrade's contradicts the install's, it gives way.
  void link_for_later_syncs(const Chain& chain) {
    const bool awaits = plan_.consumer.orders_within_wave();
    const Step* last_for_upgrades = nullptr;
    const Step* last_for_both = nullptr;
    for (const Step* task : chain) {
      if (last_for_both != nullptr) {
        add_edge(*last_for_both, *task, awaits, Strength::guess);
      }
      if (last_for_upgrades != nullptr && is_for_upgrades(*task, plan_)) {
        add_edge(*last_for_upgrades, *task, awaits, Strength::guess);
      }
      (is_for_upgrades(*task, plan_) ? last_for_upgrades : last_for_both) = task;
    }
  }

  const Plan& plan_;
  Outcome outcome_;
  Obstacles obstacles_;
  Floors floors_;
  std::vector<std::optional<Wave>> goes_along_;  ///< By id: the wave of the task that it follows.
};

}  // namespace

Outcome task_order(const Plan& plan) {
  if (!deploys(plan.event) || std::ranges::none_of(plan.steps, has_joined)) {
    return Outcome(plan);
  }
  const std::vector<HelmRun> runs = helm_runs(plan);
  TaskOrder order(plan);
  for (const HelmRun& run : runs) {
    order.take_along(run);
  }
  for (const HelmRun& run : runs) {
    order.link(run);
  }
  return order.take();
}

}  // namespace hookfilter::checks
