// For Argo CD: its own hooks, sync waves, delete policies and sync options.

#include <algorithm>

#include "base/text.hpp"
#include "output/stamp.hpp"
#include "rules/lifetime/operators.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

/// What one object is to Argo CD. It stands for the object's step in a sync and those in a delete.
struct Resource {
  const Step* step = nullptr;
  Moment moment;
  bool is_synced = true;  ///< False for what is only a delete hook.
  std::vector<Phase> delete_phases;
};

std::vector<Resource> resources_of(const Plan& plan) {
  std::vector<Resource> resources;
  std::vector<std::optional<std::size_t>> positions(plan.inventory->items.size());
  Wave last_wave = 0;
  const auto add = [&](const Step& step, Moment moment) {
    auto& position = positions[plan.inventory->index_of(step.item)];
    const bool is_delete_hook = step.event == Event::remove && step.in_hook_phase();
    if (!position) {
      position = resources.size();
      if (!is_delete_hook) {
        last_wave = std::max(last_wave, moment.wave);
      } else if (keeps_written_hook(step)) {
        moment.wave = step.item->as_hook().weight;
      } else {
        // Delete hooks ignore waves, but one shared with another task would mislead a reader.
        moment.wave = step.is_task() ? ++last_wave : last_wave + 1;
      }
      resources.push_back({&step, moment, !is_delete_hook});
    }
    if (is_delete_hook) {
      resources[*position].delete_phases.push_back(step.phase);
    }
  };
  const std::vector<Moment> moments = moments_of(plan);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    add(plan.steps[i], moments[i]);
  }
  for (const Step& step : plan.deferred) {
    add(step, {});
  }
  return resources;
}

std::string phases_text(const Resource& resource, DeleteHooks hooks) {
  std::vector<std::string> names;
  if (resource.is_synced) {
    const Phase phase = resource.moment.phase;
    names.emplace_back(phase == Phase::pre    ? "PreSync"
                       : phase == Phase::post ? "PostSync"
                                              : "Sync");
    if (resource.step->runs_twice) {
      names.emplace_back("PostSync");
    }
  }
  for (const Phase phase : resource.delete_phases) {
    const bool gives_way = phase != resource.delete_phases.back() && !hooks.runs(phase);
    if (!hooks.has_one_event() || (names.empty() && !gives_way)) {
      names.emplace_back(phase == Phase::pre ? "PreDelete" : "PostDelete");
    }
  }
  return join(names, ",");
}

std::string policy_of(const Step& step) {
  DeletePolicy policy = step.policy();
  // Hooks are applied, not created, so a named task that stays behind would never run again.
  const bool is_named = !step.object().name.empty() || !step.new_name.empty();
  policy.before_creation |=
      (step.is_task() && is_named) || policy == DeletePolicy{false, false, false};
  // The old Pods still use a durable hook after a failed sync.
  policy.on_failure &= step.item->role != Role::durable || !policy.before_creation;
  return policy_text(policy, Dialect::argocd);
}

/// Adds `name` and `value` to a comma list, unless the author has chosen about that name. Returns
/// whether it has.
bool add_option(std::string& options, std::string_view name, std::string_view value) {
  const auto is_set = [&](std::string_view option) { return trim(option).starts_with(name); };
  if (std::ranges::any_of(split(options, ','), is_set)) {
    return false;
  }
  options.append(trim(options).empty() ? "" : ",").append(name).append(value);
  return true;
}

/// Whether a former hook should survive the deletion of the application. Only data should: a Pod
/// that stays, for example, keeps its claim from being deleted. `is_operated` means that the
/// object's operator is deleted with the application.
bool is_worth_leaving(const Object& object, bool is_operated) {
  return object.holds_data() || object.holds_values() || object.spec.deletes_claims ||
         (object.may_hold_data() && !is_operated);
}

void write_options(const Step& step, bool is_operated, Stamp& stamp) {
  std::string sync(step.object().annotation(keys::kArgoOptions).value_or(""));
  const bool as_hook = is_hook(step);
  const bool is_kept = as_hook ? step.object().is_kept() : step.is_kept();
  if (is_kept && add_option(sync, "Prune=", "false") && !as_hook) {
    // Once the chart drops it, it would leave the application OutOfSync for good.
    std::string compare(step.object().annotation(keys::kArgoCompare).value_or(""));
    add_option(compare, "IgnoreExtraneous", "");
    stamp.set(keys::kArgoCompare, compare);
  }
  if (step.object().is_kept() || step.outlasts_deletion ||
      (is_kept && is_worth_leaving(step.object(), is_operated))) {
    add_option(sync, "Delete=", "false");
  }
  if (step.is_pruned_last) {
    add_option(sync, "PruneLast=", "true");
  }
  if (step.has_late_kind) {
    add_option(sync, "SkipDryRunOnMissingResource=", "true");
  }
  // A server-side apply refuses to be forced.
  if (step.is_replaceable && add_option(sync, "Force=", "true")) {
    add_option(sync, "ServerSideApply=", "false");
  }
  if (step.is_too_large) {
    add_option(sync, "ServerSideApply=", "true");
  }
  if (!sync.empty()) {
    stamp.set(keys::kArgoOptions, sync);
  }
}

void write_hook(const Resource& resource, DeleteHooks hooks, Stamp& stamp) {
  const Step& step = *resource.step;
  const Item& item = *step.item;
  const bool is_written = keeps_written_hook(step) || item.is_argo_hook();
  const bool has_moved = !keeps_written_hook(step) &&
                         (step.moved || resource.moment.phase != written_phase(item.object));
  if (!is_written || has_moved) {
    stamp.set(keys::kArgoHook, phases_text(resource, hooks));
  }
  const bool is_repaired = item.hook && step.policy() != item.hook->policy;
  if (is_repaired && (item.is_argo_hook() || item.role == Role::durable)) {
    stamp.set(keys::kArgoPolicy, policy_of(step));
  } else if (!is_written || is_repaired || item.object.annotation(keys::kHelmHook)) {
    stamp.set_default(keys::kArgoPolicy, policy_of(step));
  }
}

}  // namespace

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  TargetOptions own_annotations = options;
  if (options.wave_key == keys::kArgoWave) {
    own_annotations.wave_key = keys::kWave;
  }
  std::vector<bool> is_operated(plan.inventory->items.size());
  for (const Step* step : operated_resources(plan)) {
    is_operated[plan.inventory->index_of(step->item)] = true;
  }
  std::vector<Output> outputs;
  for (const Resource& resource : resources_of(plan)) {
    const Step& step = *resource.step;
    // Only the rule author-wave changes a sync wave that is written already.
    const bool has_wave = written_wave(step.object()).has_value();
    Stamp stamp(step);
    stamp.flatten(own_annotations, has_wave ? step.stored_wave : std::nullopt).remove_helm_hooks();
    if (is_hook(step)) {
      write_hook(resource, {options.argocd_version}, stamp);
    } else if (step.object().annotation(keys::kArgoHook)) {
      stamp.remove(keys::kArgoHook).remove(keys::kArgoPolicy);
    }
    if (step.is_task() && step.lifetime == Lifetime::create_once) {
      stamp.set(keys::kOnce, "true");
    }
    const bool is_new_hook = step.is_task() && !step.object().annotation(keys::kArgoHook);
    if (!has_wave && (resource.moment.wave != 0 || is_new_hook)) {
      stamp.set(keys::kArgoWave, std::to_string(resource.moment.wave));
    }
    write_options(step, is_operated[plan.inventory->index_of(step.item)], stamp);
    outputs.push_back(stamp.done());
  }
  return outputs;
}

}  // namespace hookfilter::argocd
