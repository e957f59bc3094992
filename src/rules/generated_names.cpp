// The rule about objects that have only a `generateName`.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/fingerprints.hpp"
#include "rules/task_names.hpp"

namespace hookfilter::checks {
namespace {

bool is_named_by_consumer(const Plan& plan, const Step& step) {
  const Behaviour& consumer = plan.consumer;
  if (consumer.runs_helm_hooks()) {
    return !step.is_lasting() && !under_helm::becomes_ordinary(step, consumer);
  }
  // A delete hook without a name never matches its live copy, and is created again and again.
  const bool is_delete_hook = step.item->hook && step.item->hook->lists(Event::remove);
  return consumer.runs_argo_hooks() && under_argo::is_hook(step) && deploys(step.event) &&
         !is_delete_hook;
}

}  // namespace

Outcome generate_name(const Plan& plan) {
  Outcome outcome(plan);
  const auto needs_name = [&](const Step& step) {
    return step.object().name.empty() && !is_named_by_consumer(plan, step) &&
           !step.item->ignores("generate-name");
  };
  if (std::ranges::none_of(plan.steps, needs_name)) {
    return outcome;
  }
  Fingerprints fingerprints(plan);
  std::unordered_map<const Item*, std::string> names;
  std::unordered_map<std::string, int> repeats;
  for (const Step& step : plan.steps) {
    if (!needs_name(step)) {
      continue;
    }
    const bool is_per_release = is_named_per_release(step, plan.consumer);
    const auto [name, is_new] = names.try_emplace(step.item);
    if (is_new || is_per_release) {
      const std::string content =
          is_per_release ? fingerprints.with_release(step) : fingerprints.of(step);
      name->second =
          hashed_name(step.object().generate_name, content + std::to_string(repeats[content]++),
                      longest_name(step.object()));
    }
    outcome.change(edits::Rename{step.id, name->second});
    outcome.change(edits::Rewrite{step.id, {{"metadata", "generateName"}, std::nullopt}});
    outcome.warn(*step.item, "has generateName, which `kubectl apply` and kustomize refuse",
                 "it is named " + name->second);
  }
  return outcome;
}

Outcome fit_generate_name(const Plan& plan) {
  constexpr std::size_t kSuffix = std::string_view("1234567-postsync-1234567890").size();
  Outcome outcome(plan);
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (!plan.consumer.runs_argo_hooks() || !object.name.empty() ||
        !(object.is_job() || object.is_service()) || !is_named_by_consumer(plan, step) ||
        step.item->ignores("generate-name")) {
      continue;
    }
    if (const std::size_t room = longest_name(object) - kSuffix;
        object.generate_name.size() > room) {
      const std::string prefix =
          hashed_name(object.generate_name, object.generate_name, room - 1) + "-";
      outcome.change(edits::Rewrite{step.id, {{"metadata", "generateName"}, prefix}});
      outcome.warn(*step.item, "has a generateName that leaves no room for what Argo CD adds",
                   "it is now " + prefix);
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
