#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/plan.hpp"

/// What becomes of a step if Helm itself runs the output. Helm knows nothing of waves.
namespace hookfilter::under_helm {

/// When Helm creates an object.
struct Moment {
  Phase phase = Phase::main;
  std::int64_t weight = 0;
  std::string_view name;
  std::size_t kind_rank = 0;

  auto operator<=>(const Moment&) const = default;
};

[[nodiscard]] Moment moment_of(const Step& step);

/// Whether `consumer` is Helm, and gets this hook as an ordinary object.
[[nodiscard]] bool becomes_ordinary(const Step& step, const Behaviour& consumer);

/// The bundles in which a hook stays a hook, once `step` has made it run with main.
[[nodiscard]] std::vector<Bundle> remaining_bundles(const Step& step);

/// Takes out of `plan.deferred` the runs of a task that its ordinary Job has replaced.
void drop_replaced_runs(Plan& plan);

/// Whether `item` may hold data, and Helm would delete it if the output had it as a hook. Helm
/// deletes a hook by its policy, and an ordinary object once an upgrade no longer has it as one.
[[nodiscard]] bool loses_data_as_hook(const Item& item);

}  // namespace hookfilter::under_helm
