#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/verify.hpp"

namespace hookfilter {

/// Puts into words what verify() has found in one plan.
class OrderWording {
 public:
  explicit OrderWording(const Plan& plan) : plan_(plan), steps_(steps_by_id(plan)) {}

  /// What is wrong, as a finding that has no repair and no fix yet.
  [[nodiscard]] Finding fault(const Unmet& unmet) const;

  /// The same for what the finished plan leaves unmet, with the reason and the ways out.
  [[nodiscard]] Finding open_fault(const Unmet& unmet) const;

  /// What has become of a step that was late.
  [[nodiscard]] std::string repair(const Unmet& unmet) const;

  [[nodiscard]] const Step& step(StepId id) const { return *steps_[id]; }

 private:
  [[nodiscard]] std::string label(StepId id) const { return step(id).object().label(); }
  [[nodiscard]] std::vector<std::string> labels(std::span<const StepId> ids) const;

  [[nodiscard]] Finding late(const Unmet& unmet) const;
  [[nodiscard]] Finding lateness(const Unmet& unmet) const;
  [[nodiscard]] Finding circle(const Unmet& unmet) const;
  [[nodiscard]] Finding race(const Unmet& unmet) const;
  [[nodiscard]] Finding overtaken(const Unmet& unmet) const;
  [[nodiscard]] std::vector<std::string> ways_out(const Unmet& unmet) const;

  const Plan& plan_;
  std::vector<const Step*> steps_;
};

}  // namespace hookfilter
