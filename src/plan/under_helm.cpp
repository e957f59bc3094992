#include "plan/under_helm.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/text.hpp"

namespace hookfilter::under_helm {
namespace {

bool is_helm_hook(const Item& item) { return item.hook && item.hook->dialect == Dialect::helm; }

}  // namespace

Moment moment_of(const Step& step) {
  const Item& item = *step.item;
  Moment moment{.phase = step.phase, .name = item.object.name, .kind_rank = item.kind_rank};
  if (step.phase == Phase::main || (!step.moved && !is_helm_hook(item))) {
    return {.kind_rank = item.kind_rank};
  }
  if (step.phase == Phase::setup) {
    moment.phase = item.as_hook().lists({step.event, Phase::pre}) ? Phase::pre : Phase::post;
  }
  moment.weight = item.hook ? item.hook->weight : 0;
  if (step.moved && !step.is_placed_by_user()) {
    // Only a lower weight puts it ahead of the hook that it serves.
    constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();
    moment.weight = std::min(moment.weight, std::max(step.weight, kLowest + 1) - 1);
  }
  return moment;
}

bool becomes_ordinary(const Step& step, const Behaviour& consumer) {
  return consumer.runs_helm_hooks() && (step.moved || step.item->is_made_hook()) &&
         step.phase == Phase::main;
}

std::vector<Bundle> remaining_bundles(const Step& step) {
  std::vector<Bundle> bundles = step.item->as_hook().bundles;
  std::erase_if(bundles, [&](Bundle bundle) {
    return deploys(bundle.event) && (step.is_placed_by_user() || bundle.phase == Phase::post);
  });
  return bundles;
}

void drop_replaced_runs(Plan& plan) {
  std::unordered_map<const Item*, std::vector<Bundle>> remaining;
  for (const Step& step : plan.steps) {
    if (step.is_task() && becomes_ordinary(step, plan.consumer)) {
      remaining[step.item] = remaining_bundles(step);
    }
  }
  std::erase_if(plan.deferred, [&](const Step& step) {
    const auto found = remaining.find(step.item);
    return found != remaining.end() && !holds(found->second, step.bundle());
  });
}

bool loses_data_as_hook(const Item& item) {
  if (!item.object.may_hold_data() || !is_helm_hook(item)) {
    return item.object.may_hold_data();
  }
  const DeletePolicy policy = item.as_hook().policy;
  return !item.object.is_crd() && (policy.before_creation || policy.on_success);
}

}  // namespace hookfilter::under_helm
