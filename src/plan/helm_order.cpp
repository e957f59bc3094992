// What Helm's order promises a task, as requirements that only a move can put in danger.

#include <map>
#include <set>

#include "base/digraph.hpp"
#include "base/text.hpp"
#include "infer/clues.hpp"
#include "plan/index.hpp"
#include "plan/requirements.hpp"

namespace hookfilter {
namespace {

using Steps = std::vector<const Step*>;

/// A hook that the user has moved to pre or post is in the order that the user asked for.
bool follows_helm(const Step& step) {
  return step.item->hook && step.placement != Placement::earlier_run && !step.runs_as_written &&
         !(step.is_placed_by_user() && step.moved && step.in_hook_phase()) &&
         (step.is_task() || step.object().may_be_called());
}

/// Where Helm has it at `event`, if at all.
std::optional<Phase> helm_phase(const Step& step, Event event) {
  const Hook& hook = step.item->as_hook();
  const std::vector<Phase> phases = hook.phases(event != Event::sync         ? event
                                                : hook.lists(Event::install) ? Event::install
                                                                             : Event::upgrade);
  if (phases.empty()) {
    return std::nullopt;
  }
  return holds(phases, step.home) ? step.home : phases.back();
}

class HelmOrder {
 public:
  HelmOrder(const Plan& plan, const IsOff& is_off, Requirements& requirements)
      : plan_(plan), is_off_(is_off), requirements_(requirements), steps_(steps_by_id(plan)) {}

  void add() {
    for (const Phase phase : {Phase::pre, Phase::post}) {
      Steps hooks = hooks_of(plan_.event);
      std::erase_if(hooks,
                    [&](const Step* step) { return helm_phase(*step, plan_.event) != phase; });
      hooks = after_their_needs(hooks, false);
      if (phase == Phase::post && deploys(plan_.event) && !hooks.empty()) {
        add_unseen_waits(hooks);
        add_callees(hooks);
      }
      link(hooks);
    }
    if (plan_.event == Event::sync) {
      add_runs(Event::install, true);
      add_runs(Event::upgrade, false);
    } else {
      add_runs(plan_.event, true);
    }
  }

 private:
  void require(Vertex user, Vertex needed, Reason reason, Until until) {
    const bool is_order = reason == Reason::helm_order && until == Until::ready;
    requirements_.all.push_back(
        {user, needed, reason, Strength::habit, until, is_order ? Gate::start : Gate::finish});
  }

  [[nodiscard]] Steps hooks_of(Event event) const {
    Steps hooks;
    for (const Step& step : plan_.steps) {
      if (follows_helm(step) && helm_phase(step, event)) {
        hooks.push_back(&step);
      }
    }
    std::ranges::sort(hooks, {}, [&](const Step* step) {
      const Item& item = *step->item;
      return std::tuple(helm_phase(*step, event),
                        step->authors_wave.value_or(item.as_hook().weight),
                        std::string_view(item.object.name), item.kind_rank, &item);
    });
    return hooks;
  }

  /// `hooks` in their order, except that each follows those that have to be ready for it.
  [[nodiscard]] Steps after_their_needs(const Steps& hooks, bool counts_links) const {
    if (hooks.size() < 2) {
      return hooks;
    }
    std::vector<std::size_t> roots;
    std::vector<std::size_t> places(requirements_.vertices);
    for (const Step* step : hooks) {
      roots.push_back(step->id);
      places[step->id] = roots.size();
    }
    std::vector<Digraph::Arc> arcs;
    for (const Requirement& one : requirements_.all) {
      if (one.until == Until::ready && !one.is_met_already &&
          (one.strength >= Strength::guess || (counts_links && one.reason == Reason::helm_order))) {
        arcs.push_back({one.user, one.needed});
      }
    }
    std::ranges::stable_sort(arcs, {}, [&](const Digraph::Arc& arc) { return places[arc.to]; });
    Steps sorted;
    for (const Vertex vertex : Digraph(requirements_.vertices, std::move(arcs)).post_order(roots)) {
      if (places[vertex] != 0) {
        sorted.push_back(steps_[vertex]);
      }
    }
    return sorted;
  }

  /// Makes each task of one phase follow the hooks before it. The first sync is an install, so the
  /// tasks of an install never wait for one that is for upgrades alone: that may well fail.
  void link(const Steps& hooks) {
    struct Before {
      Steps of_install;
      Steps of_any;
    };
    std::map<ScopeId, Before> scopes;
    for (const Step* step : hooks) {
      Before& before = scopes[step->item->scope];
      const bool is_of_install =
          plan_.event != Event::sync || step->item->as_hook().lists(Event::install);
      if (is_off_("task-order", *step->item) || (step->is_fixed() && step->phase == Phase::post)) {
        continue;
      }
      if (step->is_task()) {
        for (const Step* earlier : is_of_install ? before.of_install : before.of_any) {
          require(step->id, earlier->id, Reason::helm_order,
                  earlier->is_task() ? Until::ready : Until::applied);
        }
        // A task for upgrades alone still follows the last such task, and the install's since.
        std::erase_if(before.of_any, [&](const Step* earlier) {
          return !is_of_install || !earlier->is_task() ||
                 earlier->item->as_hook().lists(Event::install) || plan_.event != Event::sync;
        });
        before.of_install.resize(is_of_install ? 0 : before.of_install.size());
      }
      before.of_any.push_back(step);
      if (is_of_install) {
        before.of_install.push_back(step);
      }
    }
  }

  /// For each vertex, who depends on it, or merely has its address.
  [[nodiscard]] Digraph dependents() const {
    std::vector<Digraph::Arc> arcs;
    for (const Requirement& one : requirements_.all) {
      if (one.strength > Strength::doubt && one.reason != Reason::binds) {
        arcs.push_back({one.needed, one.user});
      }
    }
    const StepIndex index(plan_);
    for (const Step& step : plan_.steps) {
      const auto add_arc = [&](const Item* item) {
        if (const Step* needed = index.first(item->identity)) {
          arcs.push_back({needed->id, step.id});
        }
      };
      std::ranges::for_each(step.item->backends, add_arc);
      if (!keeps_state(step.object()) && !is_named_as_store(step.object())) {
        std::ranges::for_each(step.item->calls, add_arc, &Call::service);
      }
    }
    return {requirements_.vertices, std::move(arcs)};
  }

  /// Some workloads show no wait, but run the image of a task that others wait for. Unless a task
  /// has their address, they are likelier to need that task than to be called by an earlier one.
  void add_unseen_waits(const Steps& hooks) {
    constexpr std::size_t kMostTasks = 16;
    std::set<const Item*> addresses;
    for (const Step* step : hooks) {
      for (const Call& call : step->item->calls) {
        addresses.insert(call.is_real() ? call.service : nullptr);
      }
    }
    std::set<const Item*> known;
    for (const Item* service : addresses) {
      if (service != nullptr) {
        known.insert(service->backends.begin(), service->backends.end());
      }
    }
    std::map<ScopeId, std::set<Vertex>> awaited;
    for (const Requirement& one : requirements_.all) {
      if (one.source != nullptr && one.source->rule == "wait-deadlock" &&
          one.strength > Strength::doubt) {
        const Item* task = one.source->needed.item;
        if (awaited[task->scope].size() < kMostTasks && steps_[one.needed]->phase == Phase::post) {
          awaited[task->scope].insert(one.needed);
        }
        known.insert(one.source->user.item);
      }
    }
    for (const Step& step : plan_.steps) {
      if (step.item->hook || known.contains(step.item) || is_named_as_store(step.object())) {
        continue;
      }
      for (const Vertex task : awaited[step.item->scope]) {
        if (share_an_image(steps_[task]->object(), step.object())) {
          require(step.id, task, Reason::prepares, Until::applied);
        }
      }
    }
  }

  /// For each vertex, how many of the post `hooks` have to come before it can answer a call.
  [[nodiscard]] std::vector<std::size_t> hooks_before(const Steps& hooks) const {
    const Digraph graph = dependents();
    std::vector<std::size_t> counts(graph.size());
    const auto spread = [&](std::vector<Vertex> open, std::size_t count) {
      while (!open.empty()) {
        const Vertex vertex = open.back();
        open.pop_back();
        if (std::exchange(counts[vertex], std::max(counts[vertex], count)) != 0) {
          continue;
        }
        for (const std::size_t arc : graph.leaving(vertex)) {
          open.push_back(graph.arc(arc).to);
        }
      }
    };

    for (std::size_t count = hooks.size(); count > 0; --count) {
      spread({hooks[count - 1]->id}, count);
    }
    return counts;
  }

  /// Gives each post task a group of what it may call: all of main that can run before it. The
  /// group of a task holds that of the one before it.
  void add_callees(const Steps& hooks) {
    const std::vector<std::size_t> counts = hooks_before(hooks);
    // A task can call into another namespace of its chart, if that is known.
    std::map<ChartScope::Key, Vertex> of_charts;
    const auto group_of_chart = [&](const Step& step) {
      const auto [entry, is_new] = of_charts.try_emplace(
          plan_.inventory->scope_of(*step.item).chart_key(), requirements_.vertices);
      requirements_.vertices += is_new ? 1 : 0;
      return entry->second;
    };
    std::map<ScopeId, Vertex> latest;
    std::vector<Vertex> after_hook;
    for (const Step* hook : hooks) {
      Vertex& group = latest.try_emplace(hook->item->scope, group_of_chart(*hook)).first->second;
      if (hook->is_task() && hook->home != Phase::pre) {
        require(hook->id, group, Reason::may_call, Until::applied);
      }
      after_hook.push_back(requirements_.vertices++);
      require(after_hook.back(), std::exchange(group, after_hook.back()), Reason::may_call,
              Until::applied);
    }
    for (const Step& step : plan_.steps) {
      const std::size_t count = counts[step.id];
      if (step.phase == Phase::main && !step.is_task() &&
          (step.object().may_be_called() || !step.item->backends.empty())) {
        require(count == 0 ? group_of_chart(step) : after_hook[count - 1], step.id,
                Reason::may_call, Until::applied);
        if (count > 0 && step.object().spec.is_workload()) {
          require(step.id, hooks[count - 1]->id, Reason::prepares, Until::applied);
        }
      }
    }
  }

  void add_runs(Event event, bool counts_links) {
    std::map<ScopeId, TaskRun> runs;
    for (const Step* step : after_their_needs(hooks_of(event), counts_links)) {
      if (step->is_task()) {
        runs.try_emplace(step->item->scope, TaskRun{event}).first->second.tasks.push_back(step->id);
      }
    }
    for (auto& [scope, run] : runs) {
      requirements_.runs.push_back(std::move(run));
    }
  }

  const Plan& plan_;
  const IsOff& is_off_;
  Requirements& requirements_;
  Steps steps_;  ///< By id.
};

}  // namespace

void add_helm_order(const Plan& draft, const IsOff& is_off, Requirements& requirements) {
  HelmOrder(draft, is_off, requirements).add();
}

}  // namespace hookfilter
