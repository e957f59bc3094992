#pragma once

#include <cstdint>
#include <string>

#include "manifest/node.hpp"
#include "output/target_entry.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

struct Readiness {
  enum class State : std::uint8_t { pending, done, failed };

  State state = State::pending;
  std::string reason;  ///< Why it is pending or has failed.
};

/// Whether what needs this object waits for it: a Job, a CRD, a workload, or a custom resource
/// whose row says when it is ready.
[[nodiscard]] bool can_be_needed(const Step& step);

/// Whether `wait` covers it. `--wait` takes the workloads. `--wait-before-post` takes all that
/// Helm's `--wait` does, so claims, load balancers, APIServices and custom resources too.
[[nodiscard]] bool is_part_of_rollout(const Step& step, WorkloadWait wait);

/// Whether a task has finished, or any other object is ready. `live` may be nullptr.
[[nodiscard]] Readiness readiness(const Step& step, const Node* live);

/// The same, but as under Helm an `OnDelete` StatefulSet counts as ready. Its Pods may well need a
/// post task, as Vault's have to be unsealed.
[[nodiscard]] Readiness rollout(const Step& step, const Node* live);

/// Whether an object that is being deleted is gone.
[[nodiscard]] Readiness absence(const Step& step, const Node* live);

}  // namespace hookfilter
