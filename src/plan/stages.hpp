#pragma once

#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// Steps that start together if no edge says otherwise.
struct Stage {
  Phase phase = Phase::main;
  std::optional<Wave> stored_wave;  ///< The number that an earlier run gave it.
};

/// The graph of a plan, and the stage that each of its barriers starts.
struct StagedGraph {
  Graph graph;
  std::vector<Stage> stages;  ///< In order. In main, the slot of a barrier is its wave.
};

/// The plan's own edges, and those that say where each step belongs.
///
/// Setup is one stage. In a hook phase a stage ends at each change of weight and after each task.
/// Main is one stage, or one for each sync wave if the consumer follows those.
[[nodiscard]] StagedGraph graph_of(const Plan& plan);

}  // namespace hookfilter
