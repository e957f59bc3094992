#include "plan/schedule.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace hookfilter {
namespace {

using Edges = std::vector<const Edge*>;
using End = StepId Edge::*;

/// Finds the edges that have a given step at one of their ends.
class EdgesAt {
 public:
  EdgesAt(std::span<const Edge* const> edges, End end, std::size_t steps)
      : starts_(steps + 2), edges_(edges.size()) {
    for (const Edge* edge : edges) {
      ++starts_[edge->*end + 2];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const Edge* edge : edges) {
      edges_[starts_[edge->*end + 1]++] = edge;
    }
  }

  [[nodiscard]] std::span<const Edge* const> operator[](StepId step) const {
    return std::span(edges_).subspan(starts_[step], starts_[step + 1] - starts_[step]);
  }

 private:
  std::vector<std::size_t> starts_;
  Edges edges_;
};

/// Follows `edges` from each of `roots` to their end `far`. Calls `visit` with each step and its
/// root, after all the steps that it leads to. A chain of tasks can be as long as the input, so
/// this does not recurse.
template <class Visit>
void depth_first(std::span<const StepId> roots, const EdgesAt& edges, End far, std::size_t steps,
                 Visit visit) {
  std::vector<bool> seen(steps);
  std::vector<std::pair<StepId, std::size_t>> path;
  for (const StepId root : roots) {
    const auto enter = [&](StepId step) {
      if (!seen[step]) {
        seen[step] = true;
        path.emplace_back(step, 0);
      }
    };
    for (enter(root); !path.empty();) {
      const StepId step = path.back().first;
      if (const std::size_t next = path.back().second++; next < edges[step].size()) {
        enter(edges[step][next]->*far);
      } else {
        path.pop_back();
        visit(step, root);
      }
    }
  }
}

/// The steps that have edges, grouped so that the steps of a cycle are in one group.
struct Groups {
  /// Group by group. Every edge out of a group leads to an earlier one.
  std::vector<StepId> members;
  /// By StepId: one member of its group.
  std::vector<StepId> leaders;

  [[nodiscard]] bool is_in_cycle(const Edge& edge) const {
    return leaders[edge.first] == leaders[edge.then];
  }
};

/// Kosaraju's algorithm.
Groups groups_of(const Edges& edges, std::size_t steps) {
  std::vector<StepId> roots;
  for (const Edge* edge : edges) {
    roots.push_back(edge->then);
  }
  roots = in_order(roots, edges, steps);
  std::ranges::reverse(roots);
  Groups groups{.leaders = std::vector<StepId>(steps)};
  depth_first(roots, EdgesAt(edges, &Edge::first, steps), &Edge::then, steps,
              [&](StepId step, StepId root) {
                groups.members.push_back(step);
                groups.leaders[step] = root;
              });
  return groups;
}

/// Drops the weakest edges of each cycle in which no step could start.
void break_cycles(Edges& edges, std::size_t steps) {
  const auto gates_start = [](const Edge* edge) { return edge->gate == Gate::start; };
  for (const Strength weakest :
       {Strength::habit, Strength::guess, Strength::seen, Strength::user}) {
    Edges gating;
    std::ranges::copy_if(edges, std::back_inserter(gating), gates_start);
    const Groups groups = groups_of(gating, steps);
    const auto is_stuck = [&](const Edge* edge) {
      return gates_start(edge) && groups.is_in_cycle(*edge);
    };
    if (std::ranges::none_of(edges, is_stuck)) {
      return;
    }
    std::erase_if(edges,
                  [&](const Edge* edge) { return edge->strength == weakest && is_stuck(edge); });
  }
}

/// How many slots an edge keeps between its steps.
Slot distance(const Edge& edge, const Graph& graph) {
  const bool shares_slot = edge.gate == Gate::readiness || edge.until == Until::applied ||
                           (edge.until == Until::complete && graph.orders_tasks);
  return shares_slot ? 0 : 1;
}

/// Moves each group to the latest slot that the groups after it allow.
void move_ahead(std::vector<Appointment>& appointments, const Edges& edges, const Graph& graph) {
  const Groups groups = groups_of(edges, graph.steps);
  const EdgesAt leaving(edges, &Edge::first, graph.steps);
  for (auto begin = groups.members.begin(); begin != groups.members.end();) {
    const auto end = std::find_if(begin, groups.members.end(), [&](StepId step) {
      return groups.leaders[step] != groups.leaders[*begin];
    });
    const std::span<const StepId> group(std::exchange(begin, end), end);
    Slot earliest = std::numeric_limits<Slot>::max();
    for (const StepId step : group) {
      for (const Edge* edge : leaving[step]) {
        const Slot latest = appointments[edge->then].slot - distance(*edge, graph);
        if (!groups.is_in_cycle(*edge) && latest < appointments[step].slot) {
          appointments[step] = {latest, edge};
        }
      }
      earliest = std::min(earliest, appointments[step].slot);
    }
    for (const StepId step : group) {
      if (earliest < appointments[step].slot) {
        const auto is_in_cycle = [&](const Edge* edge) { return groups.is_in_cycle(*edge); };
        appointments[step] = {earliest, *std::ranges::find_if(leaving[step], is_in_cycle)};
      }
    }
  }
}

}  // namespace

Schedule schedule(const Graph& graph) {
  Schedule result{.appointments = std::vector<Appointment>(graph.steps)};
  std::vector<Appointment>& appointments = result.appointments;
  Edges between_steps;
  for (const Edge& edge : graph.edges) {
    if (edge.first < graph.steps) {
      between_steps.push_back(&edge);
    } else {
      appointments[edge.then] = {graph.barriers[edge.first - graph.steps], &edge};
    }
  }
  if (between_steps.empty()) {
    return result;
  }
  break_cycles(between_steps, graph.steps);

  Edges moving;
  std::ranges::copy_if(between_steps, std::back_inserter(moving), [&](const Edge* edge) {
    return edge->strength >= appointments[edge->first].cause->strength;
  });
  move_ahead(appointments, moving, graph);

  std::ranges::copy_if(between_steps, std::back_inserter(result.within_slots),
                       [&](const Edge* edge) {
                         return edge->gate == Gate::start &&
                                appointments[edge->first].slot == appointments[edge->then].slot;
                       });
  return result;
}

std::vector<StepId> in_order(std::span<const StepId> preferred, std::span<const Edge* const> edges,
                             std::size_t steps) {
  std::vector<StepId> order;
  depth_first(preferred, EdgesAt(edges, &Edge::then, steps), &Edge::first, steps,
              [&](StepId step, StepId /*root*/) { order.push_back(step); });
  return order;
}

std::vector<const Edge*> find_cycle(std::span<const Edge> edges, std::size_t steps) {
  if (edges.empty()) {
    return {};
  }
  Edges all;
  std::ranges::transform(edges, std::back_inserter(all), [](const Edge& edge) { return &edge; });
  const Groups groups = groups_of(all, steps);
  std::erase_if(all, [&](const Edge* edge) { return !groups.is_in_cycle(*edge); });
  if (all.empty()) {
    return {};
  }
  const EdgesAt arriving(all, &Edge::then, steps);
  std::vector<bool> seen(steps);
  Edges path;
  StepId step = all.front()->then;
  for (; !seen[step]; step = path.back()->first) {
    seen[step] = true;
    path.push_back(arriving[step].front());
  }
  return {std::ranges::find(path, step, &Edge::then), path.end()};
}

}  // namespace hookfilter
