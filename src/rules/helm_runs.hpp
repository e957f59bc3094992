#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// One hook of a HelmRun.
struct Turn {
  const Step* step = nullptr;
  Phase phase = Phase::post;  ///< Where Helm has it.
};

/// The hooks of one release that Helm runs at one event. They are in Helm's order, except that a
/// task follows those that it waits for or needs.
struct HelmRun {
  Event event = Event::install;
  std::vector<Turn> turns;
};

/// The runs that a plan stands for. For a sync those are each release's install, then its upgrade.
///
/// They hold the tasks, and the other hooks that a task might call. A hook that the user has moved
/// to pre or post is left out, since that is the order that the user asked for.
[[nodiscard]] std::vector<HelmRun> helm_runs(const Plan& plan);

}  // namespace hookfilter
