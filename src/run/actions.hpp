#pragma once

#include <cstdint>
#include <vector>

#include "consumer/consumer.hpp"
#include "run/preflight.hpp"

namespace hookfilter {

/// One thing that a run does.
struct Action {
  enum class Kind : std::uint8_t {
    take_over,
    apply,
    keep,    ///< Leaves an existing object as it is.
    skip,    ///< Does not run a task.
    remove,  ///< Deletes, and waits until the objects are gone.
    await_task,
    await_workloads,
    restore_ttl,
    clean_up,  ///< Deletes the hooks that have `hook-succeeded`.
  };

  Kind kind = Kind::apply;
  const Step* during = nullptr;  ///< A step of the wave that the run has reached.
  Steps steps;
  std::vector<Manifest> manifests;  ///< For `apply`, one for each step.
  bool is_leftover = false;         ///< For `await_task`: an earlier run created the task.
};

/// All that a run of `plan` does if nothing fails, in the plan's order. It reaches no cluster.
[[nodiscard]] std::vector<Action> actions_for(const Plan& plan, Survey survey, WorkloadWait wait);

/// Whether it is a Job that is applied without its TTL, and gets that once its result is known.
[[nodiscard]] bool has_ttl(const Step& step);

}  // namespace hookfilter
