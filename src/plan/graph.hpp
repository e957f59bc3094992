#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace hookfilter {

/// Names a step of one plan for as long as that plan lives, however its steps are sorted.
using StepId = std::size_t;

/// How far the first step of an edge has to get.
enum class Until : std::uint8_t { applied, ready, complete };

/// What the second step of an edge cannot do before that.
enum class Gate : std::uint8_t {
  start,      ///< It must not be applied.
  readiness,  ///< It can be applied, but it does not become ready.
};

/// A cycle is broken at its weakest edge.
enum class Strength : std::uint8_t {
  habit,  ///< Helm's phases and weights, and the sync waves of a chart's author.
  guess,  ///< A name suggests it.
  seen,   ///< The manifests show it.
  user,   ///< The user said so, or an earlier run did.
};

enum class Reason : std::uint8_t {
  stage,       ///< `first` is the barrier at the start of the stage that `then` belongs to.
  uses,        ///< `then` uses `first`.
  waits,       ///< `then` is a workload or a task that waits for the task `first`.
  helm_order,  ///< `then` is a hook, and Helm runs them in this order.
  // For the rest, even a consumer that waits for nothing else has to wait for `first`.
  calls,    ///< `first` is a Service that `then` calls, or what answers there.
  admits,   ///< `first` is a webhook that has to accept `then`, or what answers for it.
  defines,  ///< The kind of `then` exists only once `first` runs.
  needs,    ///< The user or the chart's author says so.
};

/// One reason for an order.
struct Edge {
  StepId first = 0;
  StepId then = 0;
  Until until = Until::applied;
  Strength strength = Strength::seen;
  Reason why = Reason::uses;
  Gate gate = Gate::start;

  [[nodiscard]] bool must_be_awaited() const { return why >= Reason::calls; }
};

/// A point in time. Only the order of slots counts, and the room between them.
using Slot = std::int64_t;

/// The order that a plan asks for.
///
/// Its nodes are the steps, and after them the barriers. A barrier stands for "everything in an
/// earlier slot is ready", so Helm's order takes one edge for each step and not one for each pair.
/// Each step has exactly one edge from a barrier.
struct Graph {
  std::size_t steps = 0;       ///< Every StepId is below this.
  std::vector<Slot> barriers;  ///< The node of the Nth barrier is `steps + N`.
  std::vector<Edge> edges;
  /// Whether the consumer can run tasks one after another although they share a slot.
  bool orders_tasks = false;
};

}  // namespace hookfilter
