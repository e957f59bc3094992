// For cluster-stack-operator, which runs one stage at an install and another at an upgrade.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "consumer/forms.hpp"

namespace hookfilter {

Plan forms::cso_plan(const Inventory& inventory, const PlanOptions& options) {
  if (options.event == Event::upgrade || !deploys(options.event)) {
    return make_plan(inventory, options);
  }
  return cso_both_stages(make_plan(inventory, options.for_event(Event::install)),
                         make_plan(inventory, options.for_event(Event::upgrade)));
}

Plan forms::cso_both_stages(Plan install, const Plan& upgrade) {
  add_findings(install, upgrade);
  std::ranges::copy_if(upgrade.steps, std::back_inserter(install.deferred),
                       [](const Step& step) { return step.item->hook.has_value(); });
  tidy_omissions(install);
  for (Omission& omission : install.omitted) {
    if (omission.item->hook && omission.item->hook->lists(Event::remove) && !omission.by_user()) {
      omission.reason += "; the operator never runs a delete stage";
    }
  }
  return install;
}

std::optional<std::string> forms::cso_refusal(const Plan& plan, const ConsumerOptions& options) {
  if (plan.event == Event::remove || plan.event == Event::test) {
    return fmt::format("the operator never runs a {} stage", name_of(plan.event));
  }
  // Main is one chart, so its tasks take the first slots after it.
  std::map<Bundle, std::size_t> tasks;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      tasks[{step.event, step.phase < Phase::main ? Phase::pre : Phase::post}] +=
          step.is_task() ? 1U : 0U;
    }
  }
  const auto fullest = std::ranges::max_element(tasks, {}, [](const auto& e) { return e.second; });
  if (fullest != tasks.end() && fullest->second > options.slots) {
    const auto& [bundle, count] = *fullest;
    return fmt::format(
        "{} has {}, but there {} {}; use --slots {} or more, and the same number in every release "
        "of this add-on",
        name_of(bundle), count_of(count, "task"), options.slots == 1 ? "is" : "are",
        count_of(options.slots, "slot"), count);
  }
  return std::nullopt;
}

}  // namespace hookfilter
