#include "plan/index.hpp"

namespace hookfilter {

StepIndex::StepIndex(const Plan& plan) : by_phase_(plan.inventory->identities()) {
  for (const Step& step : plan.steps) {
    const Step*& slot = by_phase_[step.item->identity].at(static_cast<std::size_t>(step.phase));
    slot = slot == nullptr ? &step : slot;
  }
}

const Step* StepIndex::first(Identity identity) const {
  for (const Step* step : by_phase_[identity]) {
    if (step != nullptr) {
      return step;
    }
  }
  return nullptr;
}

const Step* StepIndex::serving(Phase user, Identity identity) const {
  const Step* found = nullptr;
  for (const Step* step : by_phase_[identity]) {
    if (step == nullptr) {
      continue;
    }
    const bool is_served =
        found != nullptr && (found->phase >= user || found->lifetime != Lifetime::until_success);
    if (step->phase > user && is_served) {
      break;
    }
    found = step;
  }
  return found;
}

}  // namespace hookfilter
