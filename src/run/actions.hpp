#pragma once

#include <cstdint>
#include <vector>

#include "output/target_entry.hpp"
#include "run/survey.hpp"

namespace hookfilter {

/// One thing that a run does.
struct Action {
  enum class Kind : std::uint8_t {
    take_over,
    adopt,
    apply,
    keep,    ///< Leaves an existing object as it is.
    skip,    ///< Does not run a task.
    remove,  ///< Deletes, and waits until the objects are gone.
    await_task,
    await_needs,
    await_rollout,  ///< What `--wait` or `--wait-before-post` asks for.
    restore_ttl,
    clean_up,  ///< Deletes the hooks that have `hook-succeeded`.
  };

  Kind kind = Kind::apply;
  const Step* during = nullptr;  ///< A step of the wave that the run has reached.
  Steps steps;
  std::vector<Manifest> manifests;  ///< For `apply`, one for each step.
  bool is_leftover = false;         ///< For `await_task`: an earlier run created the task.
  bool is_retried = false;  ///< For `await_task`: the next run replaces it if it has failed.
};

/// All that a run of `plan` does if nothing fails, in the plan's order. It reaches no cluster.
/// The actions point into `plan` and `survey`.
[[nodiscard]] std::vector<Action> actions_for(const Plan& plan, const Survey& survey,
                                              WorkloadWait wait);

/// Objects to delete, in the order and the groups of plan/teardown.hpp.
[[nodiscard]] std::vector<Steps> teardown_groups(Steps steps);

/// Whether it is a Job that is applied without its TTL, and gets that once its result is known.
[[nodiscard]] bool has_ttl(const Step& step);

}  // namespace hookfilter
