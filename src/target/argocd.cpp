// For Argo CD: its own hooks, sync waves, delete policies and sync options.

#include <algorithm>
#include <cstdint>

#include "base/text.hpp"
#include "target/stamp.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kSyncOptions = "argocd.argoproj.io/sync-options";

Consumer consumer(const TargetOptions& options) {
  const Version version = options.argocd_version;
  Consumer argocd{.waits_for_tasks = true,
                  .reapplies = true,
                  .replaces_tasks = true,
                  .generates_names = true,
                  .repeats_tasks = true,
                  .cleanup = version < Version{1, 8, 0} ? Cleanup::early : Cleanup::at_end,
                  .argo_hooks = ArgoHooks::native,
                  .defers = {Event::remove},
                  .one_event_per_delete_hook = version < Version{3, 3, 5}};
  if (version < Version{3, 3, 0}) {
    argocd.ignores.push_back({Event::remove, Phase::pre});
  }
  if (version < Version{2, 10, 0}) {
    argocd.ignores.push_back({Event::remove, Phase::post});
  }
  return argocd;
}

/// When Argo CD applies an object: by phase (pre, main or post), then by sync wave.
struct Moment {
  Phase phase = Phase::main;
  std::int64_t wave = 0;

  auto operator<=>(const Moment&) const = default;
};

/// What one object is to Argo CD.
struct Resource {
  const Step* step = nullptr;
  Moment moment;
  bool is_hook = false;
  bool is_authors = false;  ///< It has Argo CD's hook annotation already.
  bool is_synced = true;    ///< False for what is only a delete hook.
  std::vector<Phase> delete_phases;
};

std::optional<std::int64_t> written_wave(const Object& object) {
  return parse_integer<int>(object.annotation(keys::kArgoWave).value_or(""));
}

/// Whether it holds data and has been moved, so that its author's Argo CD hook annotations go.
bool sheds_own_hook(const Step& step) {
  const auto phases = step.object().annotation(keys::kArgoHook);
  return phases && step.moved && step.object().holds_data() && deploys(step.event) &&
         !contains(*phases, "Skip");
}

/// The phases of the Argo CD hook that its author wrote, if it stays one.
std::optional<std::string_view> own_phases(const Step& step) {
  return sheds_own_hook(step) ? std::nullopt : step.object().annotation(keys::kArgoHook);
}

/// A filtered hook has lost what told support from durable, and deleting the latter does harm.
bool becomes_hook(const Step& step) {
  if (!step.item->hook || step.is_task() || !deploys(step.event)) {
    return step.item->hook.has_value();
  }
  return !step.durable && !step.item->is_settled();
}

/// Turns a plan's waves and phases into Argo CD's.
class Schedule {
 public:
  explicit Schedule(const Plan& plan) {
    for (const Item& item : plan.inventory->items) {
      const std::int64_t wave = written_wave(item.object).value_or(0);
      lowest_ = std::min(lowest_, wave);
      highest_ = std::max(highest_, wave);
    }
    for (const Step& step : plan.steps) {
      if (becomes_hook(step) || own_phases(step)) {
        continue;
      }
      if (step.phase() == Phase::pre) {
        first_sync_wave_ = std::min(first_sync_wave_, step.wave);
      } else if (step.phase() == Phase::post) {
        // A claim binds only once the task of its own wave runs.
        last_sync_wave_ = std::max(last_sync_wave_, step.wave - (step.object().is_claim() ? 0 : 1));
      }
    }
  }

  /// `wave` is the step's, or one beyond all of the sync's for a delete hook.
  [[nodiscard]] Resource resource(const Step& step, int wave) const {
    const Object& object = step.object();
    Resource resource{.step = &step, .is_hook = becomes_hook(step)};
    if (const auto phases = own_phases(step)) {
      resource.is_authors = resource.is_hook = true;
      resource.moment.phase = contains(*phases, "PreSync")    ? Phase::pre
                              : contains(*phases, "PostSync") ? Phase::post
                                                              : Phase::main;
      // Argo CD would have taken Helm's weight, which is about to go.
      const bool has_weight = step.item->hook && !step.item->is_settled();
      resource.moment.wave =
          written_wave(object).value_or(has_weight ? step.item->hook->weight : 0);
      return resource;
    }
    // All of PreSync precedes every ordinary object, and all of PostSync follows. A hook that has
    // one on its other side can only be a Sync hook.
    if (resource.is_hook && (wave < first_sync_wave_ || wave > last_sync_wave_)) {
      resource.moment.phase = step.phase();
    }
    const std::int64_t clear_of_input = wave == 0 ? 0 : wave + (wave < 0 ? lowest_ : highest_);
    resource.moment.wave = written_wave(object).value_or(clear_of_input);
    return resource;
  }

 private:
  std::int64_t lowest_ = 0;
  std::int64_t highest_ = 0;
  int first_sync_wave_ = 0;
  int last_sync_wave_ = 0;
};

/// Waves that the author wrote can put a task before what it needs; this pulls that forward.
void put_needs_first(std::vector<Resource>& resources, std::size_t identities) {
  std::vector<Resource*> by_identity(identities);
  for (Resource& resource : resources) {
    by_identity[resource.step->item->identity] = resource.is_synced ? &resource : nullptr;
  }
  for (const Resource& task : resources) {
    if (!task.step->is_task() || !task.is_synced) {
      continue;
    }
    for (const Use& use : task.step->item->uses) {
      Resource* needed = by_identity[use.identity];
      if (needed == nullptr || use.optional || needed->is_authors ||
          needed->moment <= task.moment) {
        continue;
      }
      if (needed->is_hook || needed->moment.phase == task.moment.phase) {
        needed->moment = task.moment;
      }
    }
  }
}

std::vector<Resource> resources_of(const Plan& plan) {
  const Schedule schedule(plan);
  std::vector<Resource> resources;
  std::vector<std::optional<std::size_t>> position(plan.inventory->items.size());
  int last_wave = 0;
  const auto add = [&](const Step& step) {
    auto& known = position[plan.inventory->index_of(step.item)];
    const bool is_delete_hook = step.event == Event::remove && step.in_hook_phase();
    if (!known) {
      known = resources.size();
      // Delete hooks ignore waves, but one shared with another task would mislead a reader.
      last_wave =
          is_delete_hook ? last_wave + (step.is_task() ? 1 : 0) : std::max(last_wave, step.wave);
      const int delete_wave = last_wave + (step.is_task() ? 0 : 1);
      resources.push_back(schedule.resource(step, is_delete_hook ? delete_wave : step.wave));
      resources.back().is_synced = !is_delete_hook;
    }
    if (is_delete_hook) {
      resources[*known].delete_phases.push_back(step.phase());
    }
  };
  std::ranges::for_each(plan.steps, add);
  std::ranges::for_each(plan.deferred, add);
  put_needs_first(resources, plan.inventory->identities);
  return resources;
}

std::string phases_text(const Resource& resource, const Consumer& argocd) {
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
  DeletePolicy policy = step.policy;
  policy.on_success = step.goes_on_success();
  // Hooks are applied, not created, so a named task that stays behind would never run again.
  const bool is_named = !step.object().name.empty() || !step.new_name.empty();
  policy.before_creation |=
      (step.is_task() && is_named) || policy == DeletePolicy{false, false, false};
  return policy_text(policy, Dialect::argocd);
}

/// The object's sync options, and those that keep it through pruning and the app's deletion.
std::string keeping_options(const Object& object) {
  std::string options(object.annotation(kSyncOptions).value_or(""));
  for (const std::string_view name : {"Prune=", "Delete="}) {
    const auto is_set = [&](std::string_view option) { return trim(option).starts_with(name); };
    if (std::ranges::none_of(split(options, ','), is_set)) {
      options.append(trim(options).empty() ? "" : ",").append(name).append("false");
    }
  }
  return options;
}

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  const Consumer argocd = consumer(options);
  TargetOptions own_annotations = options;
  if (options.wave_key == keys::kArgoWave) {
    own_annotations.wave_key = keys::kWave;
  }
  std::vector<Output> outputs;
  for (const Resource& resource : resources_of(plan)) {
    const Step& step = *resource.step;
    Stamp stamp(step);
    stamp.flatten(own_annotations).remove_helm_hooks();
    if (resource.is_hook && !resource.is_authors) {
      stamp.set(keys::kArgoHook, phases_text(resource, argocd));
    }
    if (resource.is_hook &&
        (!resource.is_authors || step.ttl_removed || step.object().annotation(keys::kHelmHook))) {
      stamp.set_default(keys::kArgoPolicy, policy_of(step));
    }
    if (resource.moment.wave != written_wave(step.object()).value_or(0) ||
        (step.is_task() && !resource.is_authors)) {
      stamp.set(keys::kArgoWave, std::to_string(resource.moment.wave));
    }
    if (sheds_own_hook(step)) {
      stamp.remove(keys::kArgoHook).remove(keys::kArgoPolicy);
    }
    if (step.durable || step.object().is_kept() || sheds_own_hook(step)) {
      stamp.set(kSyncOptions, keeping_options(step.object()));
    }
    outputs.push_back(stamp.done());
  }
  return outputs;
}

}  // namespace

const Target kArgocdTarget{
    .name = "argocd", .default_event = Event::sync, .consumer = consumer, .express = express};

}  // namespace hookfilter
