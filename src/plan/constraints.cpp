#include "plan/constraints.hpp"

#include <limits>

namespace hookfilter {
namespace {

Digraph graph_of(std::span<const Constraint> constraints, std::size_t vertices) {
  std::vector<Digraph::Arc> arcs;
  arcs.reserve(constraints.size());
  for (const Constraint& one : constraints) {
    arcs.push_back({one.user, one.needed});
  }
  return {vertices, std::move(arcs)};
}

/// Which constraints give way first. A webhook cannot refuse what comes before it, so that is free.
int firmness(const Constraint& one) {
  return one.reason == Reason::admits && one.gate == Gate::start ? 0
                                                                 : static_cast<int>(one.strength);
}

/// Drops the weakest constraints of each cycle in which some step would have to precede itself. The
/// order of tasks is no reason for that: they share a slot instead.
void remove_contradictions(std::vector<Constraint>& constraints, std::size_t vertices) {
  for (int weakest = 0;; ++weakest) {
    const std::vector<std::size_t> components = graph_of(constraints, vertices).components();
    std::vector<bool> is_stuck(vertices);
    bool any_stuck = false;
    for (Constraint& one : constraints) {
      one.is_in_cycle = components[one.user] == components[one.needed];
      if (one.is_in_cycle && one.distance > 0 && one.strength > Strength::habit) {
        any_stuck = is_stuck[components[one.user]] = true;
      }
    }
    if (!any_stuck) {
      break;
    }
    std::erase_if(constraints, [&](const Constraint& one) {
      return one.is_in_cycle && is_stuck[components[one.user]] && firmness(one) <= weakest;
    });
  }
  for (Constraint& one : constraints) {
    one.distance = one.is_in_cycle ? 0 : one.distance;
  }
}

std::vector<Constraint> constraints_of(const Plan& draft, const Requirements& requirements,
                                       std::span<const Slot> slots) {
  const std::vector<const Step*> steps = steps_by_id(draft);
  // For each group of webhooks, the slot of the first.
  std::vector<Slot> opens(requirements.vertices, std::numeric_limits<Slot>::max());
  for (const Requirement& one : requirements.all) {
    if (one.reason == Reason::admits && one.gate == Gate::finish) {
      opens[one.user] = std::min(opens[one.user], slots[one.needed]);
    }
  }
  const auto distance = [&](const Requirement& one) -> Slot {
    if (one.gate == Gate::finish) {
      return 0;
    }
    if (one.until == Until::ready) {
      return one.reason == Reason::helm_order && draft.target.orders_within_wave() ? 0 : 1;
    }
    // A target that picks the hooks sorts those of one wave for itself, as the draft has them.
    return draft.target.picks_hooks() && steps[one.needed] > steps[one.user] ? 1 : 0;
  };
  std::vector<Constraint> constraints;
  constraints.reserve(requirements.all.size());
  for (const Requirement& one : requirements.all) {
    const bool precedes_webhook = one.reason == Reason::admits && one.gate == Gate::start &&
                                  slots[one.user] < opens[one.needed];
    const bool is_futile = one.reason == Reason::needs && steps[one.user]->phase == Phase::setup &&
                           steps[one.needed]->phase != Phase::setup;
    if (one.strength > Strength::doubt && one.reason != Reason::binds && !precedes_webhook &&
        !is_futile) {
      constraints.push_back({one, distance(one)});
    }
  }
  remove_contradictions(constraints, requirements.vertices);
  return constraints;
}

}  // namespace

Constraints::Constraints(const Plan& draft, const Requirements& requirements,
                         std::span<const Slot> slots)
    : all_(constraints_of(draft, requirements, slots)),
      needs_(graph_of(all_, requirements.vertices)),
      users_(needs_.reversed()),
      order_(indices(requirements.vertices)) {
  // Within a cycle the earliest step goes first, so that the others rarely need a second turn.
  const std::vector<std::size_t> components = needs_.components();
  std::ranges::sort(order_, {}, [&](Vertex vertex) {
    return std::pair(components[vertex], vertex < slots.size() ? slots[vertex] : kAfterMain);
  });
}

}  // namespace hookfilter
