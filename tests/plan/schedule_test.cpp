#include "plan/schedule.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <iterator>
#include <numeric>

namespace hookfilter {
namespace {

/// A graph in which each step has a barrier of its own at that slot.
Graph graph_at(const std::vector<Slot>& slots, std::vector<Edge> edges,
               Strength hold = Strength::habit) {
  Graph graph{.steps = slots.size(), .barriers = slots, .edges = std::move(edges)};
  for (StepId step = 0; step < slots.size(); ++step) {
    graph.edges.push_back({graph.steps + step, step, Until::ready, hold, Reason::stage});
  }
  return graph;
}

std::vector<Slot> slots_of(const Graph& graph) {
  std::vector<Slot> slots;
  for (const Appointment& appointment : schedule(graph).appointments) {
    slots.push_back(appointment.slot);
  }
  return slots;
}

using Slots = std::vector<Slot>;

}  // namespace

TEST_CASE("a step moves ahead as far as its edges ask, and takes what precedes it along") {
  CHECK(slots_of(graph_at({5, 9}, {{0, 1, Until::complete}})) == Slots{5, 9});
  CHECK(slots_of(graph_at({9, 5}, {{0, 1, Until::applied}})) == Slots{5, 5});
  CHECK(slots_of(graph_at({8, 9, 0}, {{0, 1, Until::complete}, {1, 2, Until::ready}})) ==
        Slots{-2, -1, 0});
  CHECK(slots_of(graph_at({9, 0}, {{0, 1, Until::complete, Strength::seen, Reason::waits,
                                    Gate::readiness}})) == Slots{0, 0});
}

TEST_CASE("tasks share a slot if the consumer can order them there") {
  Graph graph = graph_at({0, 0}, {{1, 0, Until::complete}});
  CHECK(slots_of(graph) == Slots{0, -1});
  graph.orders_tasks = true;
  CHECK(slots_of(graph) == Slots{0, 0});
  CHECK(in_order(std::vector<StepId>{0, 1}, schedule(graph).within_slots, 2) ==
        std::vector<StepId>{1, 0});
}

TEST_CASE("a cycle is broken at its weakest edge") {
  const Edge seen{0, 1, Until::complete, Strength::seen};
  CHECK(slots_of(graph_at({9, 0}, {seen}, Strength::user)) == Slots{9, 0});
  CHECK(slots_of(graph_at({0, 0}, {seen, {1, 0, Until::complete, Strength::guess}})) ==
        Slots{-1, 0});
  CHECK(slots_of(graph_at({0, 0}, {seen, {1, 0, Until::complete, Strength::user}})) ==
        Slots{0, -1});
}

TEST_CASE("steps that wait for each other once they are applied share a slot") {
  const Edge waits{1, 0, Until::complete, Strength::seen, Reason::waits, Gate::readiness};
  CHECK(slots_of(graph_at({0, 9, 7}, {{0, 1, Until::applied}, waits, {2, 1, Until::ready}})) ==
        Slots{0, 0, -1});
}

TEST_CASE("a long chain does not overflow the stack") {
  constexpr std::size_t kSteps = 100'000;
  std::vector<Edge> edges;
  for (StepId step = 1; step < kSteps; ++step) {
    edges.push_back({step - 1, step, Until::complete});
  }
  Slots want(kSteps);
  std::iota(want.begin(), want.end(), 1 - static_cast<Slot>(kSteps));
  CHECK((slots_of(graph_at(Slots(kSteps), edges)) == want));
}

TEST_CASE("a cycle is found without the edges that merely lead to it or away") {
  std::vector<Edge> edges{{0, 1}, {1, 2}, {2, 3}, {3, 4}};
  CHECK(find_cycle(edges, 5).empty());
  edges.push_back({3, 1});
  std::vector<StepId> steps;
  std::ranges::transform(find_cycle(edges, 5), std::back_inserter(steps), &Edge::then);
  CHECK(steps == std::vector<StepId>{2, 1, 3});
}

}  // namespace hookfilter
