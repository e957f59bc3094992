// For output that Helm itself installs: hooks stay hooks unless a repair or the user moved them.

#include <algorithm>

#include "base/text.hpp"
#include "output/stamp.hpp"
#include "targets/helm/helm.hpp"

namespace hookfilter::helm {
namespace {

using Bundles = std::vector<Bundle>;

std::string events_text(Bundles bundles) {
  std::ranges::sort(bundles);
  bundles.erase(std::unique(bundles.begin(), bundles.end()), bundles.end());
  std::vector<std::string> names;
  for (const Bundle bundle : bundles) {
    names.push_back(name_of(bundle));
  }
  return join(names, ",");
}

/// `bundles` with each install, upgrade and rollback in `phase`.
Bundles shifted(Bundles bundles, Phase phase) {
  for (Bundle& bundle : bundles) {
    bundle.phase = deploys(bundle.event) ? phase : bundle.phase;
  }
  return bundles;
}

/// All the steps of one object, those of the install first.
using Steps = std::vector<const Step*>;

Output where_the_user_put_it(const Step& step) {
  Bundles bundles = step.item->hook ? step.item->hook->bundles : Bundles{};
  if (!step.item->hook || !step.item->hook->lists(step.event)) {
    bundles.insert(bundles.end(), {{Event::install}, {Event::upgrade}});
  }
  return Stamp(step).set(keys::kHelmHook, events_text(shifted(bundles, step.phase))).done();
}

/// A task that runs with main is an ordinary Job. This copy is the hook for its other events.
Output remaining_hook(const Step& task) {
  Output copy{&task, {set_annotation(keys::kHelmHook, events_text(remaining_bundles(task)))}};
  // Of the Job's repairs, only those to the metadata of its Pods suit the hook.
  std::ranges::copy_if(task.repairs, std::back_inserter(copy.changes), [](const Change& change) {
    return holds(change.path, "labels") || holds(change.path, "annotations");
  });
  copy.changes.push_back(remove_annotation(keys::kNeeds));
  if (task.new_name.empty()) {
    constexpr std::size_t kLongestBase = 58;
    copy.changes.push_back({{"metadata", "name"}, task.name().substr(0, kLongestBase) + "-hook"});
  }
  return copy;
}

/// Whether a rule has taken its `hook-succeeded` away, for the sake of what it provides.
bool is_spared(const Steps& steps) {
  return std::ranges::any_of(steps, [](const Step* step) {
    return !step->object().spec.provides.empty() && step->lifetime == Lifetime::event &&
           step->item->as_hook().policy.on_success;
  });
}

/// A hook that stays one, but comes before every task that needs it: with a lower weight, in
/// that task's phase, and for a task that runs with main, before main and without its clean-up.
Output earlier_hook(const Steps& steps) {
  const Hook& hook = steps.front()->item->as_hook();
  const bool serves_main = std::ranges::find(steps, Phase::main, &Step::phase) != steps.end();
  // Running in both phases would delete and create it twice, which only support can bear.
  const Step& first = *steps.front();
  const bool runs_once = first.item->role != Role::support && has_left_post(first);
  Bundles bundles = serves_main || runs_once ? shifted(hook.bundles, Phase::pre) : hook.bundles;
  if (has_left_post(first) && first.cause && first.cause->item->usual_phase() == Phase::post) {
    std::ranges::copy(shifted(hook.bundles, Phase::pre), std::back_inserter(bundles));
  }
  std::int64_t weight = has_left_post(first) ? weight_of(first) : hook.weight;
  for (const Step* step : steps) {
    if (step->moved && step->in_hook_phase()) {
      weight = std::min(weight, weight_of(*step));
      bundles.push_back(step->bundle());
    }
  }
  Stamp stamp(*steps.front());
  if (events_text(bundles) != events_text(hook.bundles)) {
    stamp.set(keys::kHelmHook, events_text(bundles));
  }
  if (weight != hook.weight) {
    stamp.set(keys::kHelmWeight, std::to_string(weight));
  }
  if ((serves_main && hook.policy.on_success) || is_spared(steps)) {
    stamp.set(keys::kHelmPolicy,
              policy_text({.on_failure = hook.policy.on_failure}, Dialect::helm));
  }
  return stamp.done();
}

void add_outputs(const Steps& steps, const TargetOptions& options, std::vector<Output>& outputs) {
  const auto moved = std::ranges::find_if(steps, &Step::moved);
  const Item& item = *steps.front()->item;
  if (moved == steps.end() && (item.is_made_hook() || item.given_role == Role::ordinary)) {
    Stamp stamp(*steps.front());
    if (item.role == Role::durable) {
      stamp.set(kResourcePolicyKey, "keep");
    }
    outputs.push_back((item.is_task() ? stamp.flatten(options) : stamp.remove_helm_hooks()).done());
    return;
  }
  if (moved == steps.end() || (!(*moved)->item->hook && !(*moved)->in_hook_phase())) {
    outputs.push_back(is_spared(steps) ? earlier_hook(steps) : Stamp(*steps.front()).done());
    return;
  }
  const Step& step = **moved;
  if (step.in_hook_phase()) {
    outputs.push_back(step.is_placed_by_user() ? where_the_user_put_it(step) : earlier_hook(steps));
  } else if (step.is_placed_by_user() || step.is_task() || remaining_bundles(step).empty() ||
             loses_data_as_hook(*step.item)) {
    Stamp stamp(step);
    if (step.object().may_hold_data()) {
      stamp.set(kResourcePolicyKey, "keep");  // An uninstall would have left the hook.
    }
    outputs.push_back(stamp.flatten(options).done());
    if (step.is_task() && !remaining_bundles(step).empty()) {
      outputs.push_back(remaining_hook(step));
    }
  } else {
    // Support cannot be both ordinary and a hook: running the hook would delete the other.
    outputs.push_back(earlier_hook(steps));
  }
}

}  // namespace

// Helm sorts for itself, so the input's order stands.
std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Steps> steps_of(plan.inventory->items.size());
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      steps_of[plan.inventory->index_of(step.item)].push_back(&step);
    }
  }
  std::vector<Output> outputs;
  for (const auto& steps : steps_of) {
    if (!steps.empty()) {
      add_outputs(steps, options, outputs);
    }
  }
  return outputs;
}

}  // namespace hookfilter::helm
