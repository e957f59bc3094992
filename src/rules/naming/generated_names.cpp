// The rule about objects that have only a `generateName`.

#include <algorithm>
#include <unordered_map>

#include "rules/checks.hpp"
#include "rules/naming/fingerprints.hpp"
#include "rules/naming/task_names.hpp"

namespace hookfilter::checks {
void generate_name(const Plan& plan, Outcome& outcome) {
  const auto needs_name = [&](const Step& step) {
    return step.object().name.empty() && outcome.applies_to(*step.item) &&
           !(plan.target.generates_name && plan.target.generates_name(step));
  };
  if (std::ranges::none_of(plan.steps, needs_name)) {
    return;
  }
  Fingerprints fingerprints(plan);
  std::unordered_map<const Item*, std::string> names;
  std::unordered_map<std::string, int> repeats;
  for (const Step& step : plan.steps) {
    if (!needs_name(step)) {
      continue;
    }
    const bool is_per_release = is_named_per_release(step, plan.target);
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
    outcome.report(*step.item,
                   {.message = "has no name",
                    .evidence = {"`kubectl apply` and kustomize refuse its generateName."},
                    .repair = "it is named " + name->second});
  }
}

}  // namespace hookfilter::checks
