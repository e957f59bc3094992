#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// Finds the steps of an arranged plan by identity. Adding or sorting steps invalidates it.
class StepIndex {
 public:
  explicit StepIndex(Plan& plan) : first_(plan.inventory->identities), last_(first_.size()) {
    for (Step& step : plan.steps) {
      Step*& first = first_[step.item->identity];
      first = first == nullptr ? &step : first;
      last_[step.item->identity] = &step;
    }
  }

  /// The earliest step of `identity`, or nullptr if the plan has none.
  [[nodiscard]] Step* first(Identity identity) const { return first_[identity]; }

  /// The step that `user` relies on: a hook of both phases is made anew in the user's own.
  [[nodiscard]] Step* serving(const Step& user, Identity identity) const {
    Step* last = last_[identity];
    return last != nullptr && user.phase() >= Phase::main && last->item->hook ? last
                                                                              : first_[identity];
  }

 private:
  std::vector<Step*> first_;
  std::vector<Step*> last_;
};

}  // namespace hookfilter
