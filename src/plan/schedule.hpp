#pragma once

#include <span>
#include <vector>

#include "plan/graph.hpp"

namespace hookfilter {

struct Appointment {
  Slot slot = 0;
  /// The edge that decides the slot: the one from the step's barrier, unless that was broken.
  const Edge* cause = nullptr;
};

/// It points into the graph that it was made from.
struct Schedule {
  std::vector<Appointment> appointments;  ///< By StepId.
  /// The edges that order two steps within one slot. They form no cycle.
  std::vector<const Edge*> within_slots;
};

/// Gives each step the slot of its barrier, or else the latest one that its edges allow.
///
/// An edge to a step in an earlier slot closes a cycle through the barriers. Unless the barrier's
/// edge is the stronger, that one is broken: the step moves ahead, and so does what must precede
/// it. No step ever moves later. Steps that wait for each other share a slot. Takes linear time.
[[nodiscard]] Schedule schedule(const Graph& graph);

/// The steps in the order of `preferred`, except that each follows those that `edges` put first.
/// Of a cycle, one edge is not followed. Every step must be below `steps`.
[[nodiscard]] std::vector<StepId> in_order(std::span<const StepId> preferred,
                                           std::span<const Edge* const> edges, std::size_t steps);

/// The edges of one cycle, each leading to the step that the one before it starts at; or none.
[[nodiscard]] std::vector<const Edge*> find_cycle(std::span<const Edge> edges, std::size_t steps);

}  // namespace hookfilter
