#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// Explains why the steps of one list are where they are.
class Reasons {
 public:
  explicit Reasons(std::span<const Step> steps);

  /// The chain of reasons that put `step` in its wave: the users that brought it ahead, and last
  /// the place of the step at their end. Empty for a step that is in wave 0 by itself.
  [[nodiscard]] std::vector<std::string> of(const Step& step) const;

 private:
  [[nodiscard]] const Step* served_by(const Step& step) const;
  [[nodiscard]] std::string neighbour(const Step& step) const;

  std::span<const Step> steps_;

  std::unordered_map<StepId, const Step*> by_id_;
};

}  // namespace hookfilter
