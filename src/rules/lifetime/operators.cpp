#include "rules/lifetime/operators.hpp"

#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "model/permissions.hpp"

namespace hookfilter {
namespace {

bool has_finalizers(const Object& object) {
  return contains(object.metadata_text, "finalizers") &&
         !(*parse(object.metadata_text).root)["metadata"]["finalizers"].items.empty();
}

}  // namespace

std::vector<const Step*> operated_resources(const Plan& plan) {
  const bool has_workloads = std::ranges::any_of(plan.steps, [](const Step& step) {
    return step.object().spec.is_workload() && !step.object().runs_to_completion();
  });
  std::map<std::string_view, bool> is_watched;  // By API group.
  const auto has_operator = [&](const Object& object) {
    const auto [entry, is_new] = is_watched.try_emplace(object.group());
    entry->second = is_new ? !operators_of(*plan.inventory, object.group()).empty() : entry->second;
    return entry->second;
  };
  std::vector<const Step*> found;
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    // The kinds that are known to hold no data, such as routes and monitors, need no finalizer.
    if (has_workloads && (step.item->has_definition || step.has_late_kind) && !step.is_task() &&
        (has_finalizers(object) || (object.may_hold_data() && has_operator(object)))) {
      found.push_back(&step);
    }
  }
  return found;
}

}  // namespace hookfilter
