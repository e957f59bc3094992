// For Argo CD: its own hooks, sync waves, delete policies and sync options.

#include <algorithm>

#include "base/text.hpp"
#include "consumer/forms.hpp"
#include "consumer/stamp.hpp"
#include "plan/under_argo.hpp"

namespace hookfilter {
namespace {

/// What one object is to Argo CD. It stands for the object's step in a sync and those in a delete.
struct Resource {
  const Step* step = nullptr;
  under_argo::Moment moment;
  bool is_synced = true;  ///< False for what is only a delete hook.
  std::vector<Phase> delete_phases;
};

std::vector<Resource> resources_of(const Plan& plan) {
  std::vector<Resource> resources;
  std::vector<std::optional<std::size_t>> positions(plan.inventory->items.size());
  Wave last_wave = 0;
  const auto add = [&](const Step& step, under_argo::Moment moment) {
    auto& position = positions[plan.inventory->index_of(step.item)];
    const bool is_delete_hook = step.event == Event::remove && step.in_hook_phase();
    if (!position) {
      position = resources.size();
      if (!is_delete_hook) {
        last_wave = std::max(last_wave, moment.wave);
      } else if (under_argo::has_own_hook(step)) {
        moment.wave = step.item->was_filtered() ? 0 : step.item->as_hook().weight;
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
  const std::vector<under_argo::Moment> moments = under_argo::moments_of(plan);
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    add(plan.steps[i], moments[i]);
  }
  for (const Step& step : plan.deferred) {
    add(step, {});
  }
  return resources;
}

std::string phases_text(const Resource& resource, const Behaviour& argocd) {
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
    if (names.empty() || !argocd.one_event_per_delete_hook) {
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
  return policy_text(policy, Dialect::argocd);
}

/// Adds the sync options that a step needs, unless the author has chosen about them.
void add_sync_options(const Step& step, Stamp& stamp) {
  std::string options(step.object().annotation(keys::kArgoOptions).value_or(""));
  const auto add = [&](std::string_view name, std::string_view value) {
    const auto is_set = [&](std::string_view option) { return trim(option).starts_with(name); };
    if (std::ranges::none_of(split(options, ','), is_set)) {
      options.append(trim(options).empty() ? "" : ",").append(name).append(value);
    }
  };
  if (step.is_kept()) {
    add("Prune=", "false");
    add("Delete=", "false");
  }
  if (step.has_precondition(Reason::defines)) {
    add("SkipDryRunOnMissingResource=", "true");
  }
  if (!options.empty()) {
    stamp.set(keys::kArgoOptions, options);
  }
}

void write_hook(const Resource& resource, const Behaviour& argocd, Stamp& stamp) {
  const Step& step = *resource.step;
  if (!under_argo::has_own_hook(step)) {
    stamp.set(keys::kArgoHook, phases_text(resource, argocd))
        .set_default(keys::kArgoPolicy, policy_of(step));
    return;
  }
  // The author's own hook needs a policy only in place of Helm's, or of a TTL that was removed.
  const bool lost_ttl =
      step.lifetime == Lifetime::until_success && !step.item->as_hook().policy.on_success;
  if (lost_ttl || step.object().annotation(keys::kHelmHook)) {
    stamp.set_default(keys::kArgoPolicy, policy_of(step));
  }
}

}  // namespace

std::vector<Output> forms::argocd(const Plan& plan, const ConsumerOptions& options) {
  ConsumerOptions own_annotations = options;
  if (options.wave_key == keys::kArgoWave) {
    own_annotations.wave_key = keys::kWave;
  }
  std::vector<Output> outputs;
  for (const Resource& resource : resources_of(plan)) {
    const Step& step = *resource.step;
    // Only the rule author-wave changes a sync wave that is written already.
    const bool has_wave = under_argo::written_wave(step.object()).has_value();
    Stamp stamp(step);
    stamp.flatten(own_annotations, has_wave ? step.stored_wave : std::nullopt).remove_helm_hooks();
    if (under_argo::is_hook(step)) {
      write_hook(resource, plan.consumer, stamp);
    }
    if (!has_wave &&
        (resource.moment.wave != 0 || (step.is_task() && !under_argo::has_own_hook(step)))) {
      stamp.set(keys::kArgoWave, std::to_string(resource.moment.wave));
    }
    if (step.object().annotation(keys::kArgoHook) && !under_argo::is_hook(step)) {
      stamp.remove(keys::kArgoHook).remove(keys::kArgoPolicy);
    }
    add_sync_options(step, stamp);
    outputs.push_back(stamp.done());
  }
  return outputs;
}

}  // namespace hookfilter
