// The rule about a claim that nothing in main mounts.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "plan/words.hpp"
#include "rules/checks.hpp"
#include "rules/durable.hpp"
#include "rules/moves.hpp"

namespace hookfilter::checks {
namespace {

bool is_open_claim(const Step& step) {
  return step.object().is_claim() && !step.item->hook && step.phase == Phase::main &&
         !step.is_fixed() && !step.item->ignores("idle-claim");
}

/// A custom resource without a row may have its operator mount any claim that it names.
std::unordered_set<std::string_view> names_in_custom_resources(const Plan& plan) {
  std::unordered_set<std::string_view> names;
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (step.phase == Phase::main && object.is_of_unknown_kind()) {
      for_each_name(object.text, [&](std::string_view name) { names.insert(name); });
    }
  }
  return names;
}

}  // namespace

Outcome idle_claim(const Plan& plan) {
  Outcome outcome(plan);
  if (!deploys(plan.event) || !plan.consumer.waits_for_workloads ||
      std::ranges::none_of(plan.steps, is_open_claim) || plan.steps.back().phase != Phase::post) {
    return outcome;
  }
  const std::vector<const Step*> users = workloads_using(plan);
  const std::unordered_set<std::string_view> named = names_in_custom_resources(plan);
  for (const Step& claim : plan.steps) {
    const Step* user = is_open_claim(claim) ? users[claim.item->identity] : nullptr;
    if (user == nullptr || user->phase != Phase::post || named.contains(claim.object().name)) {
      continue;
    }
    std::string message = fmt::format(
        "may bind only once {} mounts it, but a tool that waits runs that only after it is "
        "bound",
        user->label());
    if (plan.consumer.runs_helm_hooks()) {
      outcome.warn(*claim.item, std::move(message));
    } else {
      outcome.warn(*claim.item, std::move(message), "it shares that wave");
      outcome.change(edits::Float{claim.id});
      outcome.change(edge_of_use(claim, *user));
    }
  }
  return outcome;
}

Outcome unmounted_claim(const Plan& plan) {
  Outcome outcome(plan);
  // Unless a hook is involved, it is most likely meant for a Pod that the input does not show.
  const auto is_for_hooks = [](const Step& step) {
    return step.object().is_claim() && (step.item->hook || step.item->is_used);
  };
  if (!plan.consumer.awaits_claims || !deploys(plan.event) ||
      std::ranges::none_of(plan.steps, is_for_hooks)) {
    return outcome;
  }
  const std::vector<const Step*> users = workloads_using(plan);
  const std::unordered_set<std::string_view> named = names_in_custom_resources(plan);
  for (const Step& claim : plan.steps) {
    if (is_for_hooks(claim) && users[claim.item->identity] == nullptr &&
        !named.contains(claim.object().name)) {
      outcome.warn(*claim.item, "may bind only once a Pod mounts it, and no Pod of a sync does");
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
