#include "rules/helm_runs.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"
#include "plan/schedule.hpp"
#include "plan/under_argo.hpp"

namespace hookfilter {
namespace {

bool takes_turns(const Step& step, const Behaviour& consumer) {
  if (!step.item->hook || step.item->was_filtered() ||
      (step.is_placed_by_user() && step.moved && step.in_hook_phase())) {
    return false;
  }
  if (under_argo::runs_as_written(step, consumer)) {
    return false;
  }
  return step.is_task() || step.object().may_be_called();
}

/// By the later step, the earlier ones that it cannot do without.
using Awaited = std::unordered_multimap<StepId, StepId>;

Awaited awaited_in(const Plan& plan) {
  Awaited awaited;
  for (const Edge& edge : plan.edges) {
    if ((edge.why == Reason::waits || edge.why == Reason::needs) && edge.gate == Gate::start) {
      awaited.emplace(edge.then, edge.first);
    }
  }
  return awaited;
}

std::vector<Turn> after_the_awaited(const std::vector<Turn>& turns, const Awaited& awaited,
                                    Event event) {
  std::map<StepId, std::size_t> positions;
  for (std::size_t i = 0; i < turns.size() && !awaited.empty(); ++i) {
    if (turns[i].step->event == event) {
      positions[turns[i].step->id] = i;
    }
  }
  std::vector<Edge> edges;
  for (const auto& [id, position] : positions) {
    const auto [begin, end] = awaited.equal_range(id);
    for (auto entry = begin; entry != end; ++entry) {
      if (const auto first = positions.find(entry->second); first != positions.end()) {
        edges.push_back({first->second, position});
      }
    }
  }
  std::ranges::sort(edges, {}, &Edge::first);
  std::vector<const Edge*> pointers;
  std::ranges::transform(edges, std::back_inserter(pointers), [](const Edge& e) { return &e; });
  std::vector<StepId> order(turns.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Turn> sorted;
  std::ranges::transform(in_order(order, pointers, turns.size()), std::back_inserter(sorted),
                         [&](StepId position) { return turns[position]; });
  return sorted;
}

}  // namespace

std::vector<HelmRun> helm_runs(const Plan& plan) {
  std::map<std::pair<ReleaseId, Event>, std::vector<Turn>> runs;
  const auto add = [&](const Step& step, Event event) {
    const std::vector<Phase> phases = step.item->as_hook().phases(event);
    if (!phases.empty()) {
      runs[{step.item->release, event}].push_back(
          {&step, holds(phases, step.home) ? step.home : phases.back()});
    }
  };
  for (const Step& step : plan.steps) {
    if (!takes_turns(step, plan.consumer)) {
      continue;
    }
    add(step, plan.event == Event::sync ? Event::install : plan.event);
    // Under Helm, what has become ordinary is so at an upgrade too.
    if (plan.event == Event::sync ||
        (plan.consumer.runs_helm_hooks() && step.phase == Phase::main &&
         step.item->as_hook().lists({Event::upgrade, Phase::post}))) {
      add(step, Event::upgrade);
    }
  }
  for (const Step& step : plan.deferred) {
    if (step.bundle() == Bundle{Event::upgrade, Phase::post} && plan.consumer.runs_helm_hooks() &&
        !step.item->as_hook().lists(Event::install) && takes_turns(step, plan.consumer)) {
      add(step, Event::upgrade);
    }
  }

  const Awaited awaited = awaited_in(plan);
  std::vector<HelmRun> result;
  for (auto& [key, turns] : runs) {
    std::ranges::stable_sort(turns, {}, [&](const Turn& turn) {
      const Item& item = *turn.step->item;
      // For Argo CD, the author's sync wave replaces the weight.
      const std::int64_t weight =
          under_argo::authors_wave(*turn.step, plan.consumer).value_or(item.as_hook().weight);
      return std::tuple(turn.phase, weight, std::string_view(item.object.name), item.kind_rank,
                        &item);
    });
    result.push_back({key.second, after_the_awaited(turns, awaited, plan.event)});
  }
  return result;
}

}  // namespace hookfilter
