#pragma once

#include <cstdint>
#include <string>

#include "manifest/node.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

struct Readiness {
  enum class State : std::uint8_t { pending, done, failed };

  State state = State::pending;
  std::string reason;  ///< Why it is pending or has failed.
};

/// Whether a run can wait for this object: a task, a CRD, a workload, or a custom resource whose
/// row says when it is ready.
[[nodiscard]] bool has_readiness(const Step& step);

/// Whether a task has finished, a CRD is established or a workload is ready. `live` may be nullptr.
[[nodiscard]] Readiness readiness(const Step& step, const Node* live);

/// Whether an object that is being deleted is gone.
[[nodiscard]] Readiness absence(const Step& step, const Node* live);

}  // namespace hookfilter
