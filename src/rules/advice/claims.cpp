// The rule about a claim that nothing in main mounts.

#include <fmt/format.h>

#include <algorithm>

#include "model/uses.hpp"
#include "plan/index.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// A custom resource without a row may have its operator mount any claim that it names.
std::set<std::string, std::less<>> names_in_custom_resources(const Plan& plan) {
  std::set<std::string, std::less<>> names;
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (step.phase == Phase::main && object.is_of_unknown_kind()) {
      add_names_in(object, names);
    }
  }
  return names;
}

}  // namespace

void unmounted_claim(const Plan& plan, Outcome& outcome) {
  // Unless a hook is involved, it is most likely meant for a Pod that the input does not show.
  const auto is_for_hooks = [&](const Step& step) {
    return step.object().is_claim() &&
           (step.item->hook ? !plan.target.picks_hooks() : step.item->is_used);
  };
  if (!deploys(plan.event) || std::ranges::none_of(plan.steps, is_for_hooks)) {
    return;
  }
  const std::vector<const Step*> users = workloads_using(plan);
  const std::set<std::string, std::less<>> named = names_in_custom_resources(plan);
  for (const Step& claim : plan.steps) {
    if (is_for_hooks(claim) && users[claim.item->identity] == nullptr &&
        !named.contains(claim.object().name)) {
      outcome.report(*claim.item,
                     {.message = "may never be bound",
                      .evidence = {fmt::format(
                          "A claim may bind only once a Pod mounts it, and no Pod of {} does.",
                          plan.is_reapplied() ? "a sync" : "this event")}});
    }
  }
}

}  // namespace hookfilter::checks
