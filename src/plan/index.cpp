#include "plan/index.hpp"

#include "model/uses.hpp"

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

std::vector<const Step*> first_users(const Inventory& inventory,
                                     std::span<const Step* const> steps) {
  std::vector<const Step*> users(inventory.identities());
  UseWalk walk(inventory);
  for (const Step* step : steps) {
    for (const Use& use : walk.next(*step->item)) {
      if (users[use.identity] == nullptr) {
        users[use.identity] = step;
      }
    }
  }
  return users;
}

std::vector<const Step*> workloads_using(const Plan& plan) {
  std::vector<const Step*> workloads;
  for (const Step& step : plan.steps) {
    if (step.object().spec.is_workload()) {
      workloads.push_back(&step);
    }
  }
  return first_users(*plan.inventory, workloads);
}

}  // namespace hookfilter
