#include "plan/index.hpp"

namespace hookfilter {

StepIndex::StepIndex(Plan& plan) : by_phase_(plan.inventory->identities) {
  for (Step& step : plan.steps) {
    Step*& slot = by_phase_[step.item->identity].at(static_cast<std::size_t>(step.phase()));
    slot = slot == nullptr ? &step : slot;
  }
}

Step* StepIndex::first(Identity identity) const {
  for (Step* step : by_phase_[identity]) {
    if (step != nullptr) {
      return step;
    }
  }
  return nullptr;
}

Step* StepIndex::serving(const Step& user, Identity identity) const {
  Step* found = nullptr;
  for (Step* step : by_phase_[identity]) {
    if (step == nullptr) {
      continue;
    }
    const bool is_served =
        found != nullptr && (found->phase() >= user.phase() || !found->policy.on_success);
    if (step->phase() > user.phase() && is_served) {
      break;
    }
    found = step;
  }
  return found;
}

}  // namespace hookfilter
