#pragma once

#include <array>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// Finds the steps of a plan by identity. Adding or sorting steps invalidates it.
class StepIndex {
 public:
  explicit StepIndex(const Plan& plan);

  /// The earliest step of `identity`, or nullptr if the plan has none.
  [[nodiscard]] const Step* first(Identity identity) const;

  /// The step that a user in that phase relies on, or nullptr. A hook of several phases is made
  /// anew in each, so it is the one of the user's own phase; else an earlier one that lasts; else
  /// the next.
  [[nodiscard]] const Step* serving(Phase user, Identity identity) const;

 private:
  std::vector<std::array<const Step*, 4>> by_phase_;
};

/// For each identity, the first of `steps` that uses it, or nullptr.
[[nodiscard]] std::vector<const Step*> first_users(const Inventory& inventory,
                                                   std::span<const Step* const> steps);

/// The same for all workloads of the plan.
[[nodiscard]] std::vector<const Step*> workloads_using(const Plan& plan);

}  // namespace hookfilter
