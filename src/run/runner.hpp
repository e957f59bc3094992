#pragma once

#include <cstdint>

#include "plan/consumer.hpp"
#include "run/preflight.hpp"

namespace hookfilter {

/// When a run waits for the workloads to become ready.
enum class WorkloadWait : std::uint8_t { never, after_post, before_post };

/// What the runner is, as a consumer of plans.
[[nodiscard]] Consumer runner_consumer(WorkloadWait wait);

/// Carries out `plan`, which was made for runner_consumer(wait), the way Helm would.
/// Throws a Failure if it does not get to the end.
void run_plan(const Plan& plan, Survey survey, Session& session, WorkloadWait wait);

}  // namespace hookfilter
