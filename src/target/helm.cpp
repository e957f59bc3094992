// For output that Helm itself installs: hooks stay hooks unless a repair or the user moved them.

#include <algorithm>
#include <limits>

#include "base/text.hpp"
#include "target/stamp.hpp"

namespace hookfilter {
namespace {

Consumer consumer(const TargetOptions& /*options*/) {
  return {.replaces_tasks = true,
          .refuses_twins = false,
          .runs_helm_hooks = true,
          .cleanup = Cleanup::at_end,
          .argo_hooks = ArgoHooks::ignored,
          .defers = {Event::install, Event::upgrade, Event::rollback, Event::remove, Event::test}};
}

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

bool is_post_deploy(Bundle bundle) { return deploys(bundle.event) && bundle.phase == Phase::post; }

/// `bundles` with each install, upgrade and rollback in `phase`.
Bundles shifted(Bundles bundles, Phase phase) {
  for (Bundle& bundle : bundles) {
    bundle.phase = deploys(bundle.event) ? phase : bundle.phase;
  }
  return bundles;
}

/// Writes what one input object becomes, given all of its steps.
class Writer {
 public:
  Writer(const TargetOptions& options, std::vector<Output>& outputs)
      : options_(options), outputs_(outputs) {}

  void write(const std::vector<const Step*>& steps) {
    const auto moved = std::ranges::find_if(steps, &Step::moved);
    if (moved == steps.end() || (!(*moved)->item->hook && !(*moved)->in_hook_phase())) {
      outputs_.push_back(Stamp(*steps.front()).done());
    } else if ((*moved)->pinned && (*moved)->in_hook_phase()) {
      write_as_told(**moved);
    } else if ((*moved)->phase() == Phase::main) {
      write_with_main(**moved);
    } else {
      write_ahead(steps);
    }
  }

 private:
  void write_as_told(const Step& step) {
    Bundles bundles = step.item->hook ? step.item->hook->bundles : Bundles{};
    if (!step.item->hook || !step.item->hook->lists(step.event)) {
      bundles.insert(bundles.end(), {{Event::install}, {Event::upgrade}});
    }
    outputs_.push_back(
        Stamp(step).set(keys::kHelmHook, events_text(shifted(bundles, step.phase()))).done());
  }

  void write_with_main(const Step& step) {
    const Hook& hook = *step.item->hook;
    Bundles remaining = hook.bundles;
    std::erase_if(remaining, [&](Bundle bundle) {
      return step.pinned ? deploys(bundle.event) : is_post_deploy(bundle);
    });

    // Support cannot be both ordinary and a hook: running the hook would delete the other. So it
    // stays a hook, runs before main, and is not cleaned up in between.
    if (!step.is_task() && !step.pinned && !remaining.empty()) {
      outputs_.push_back(Stamp(step)
                             .set(keys::kHelmHook, events_text(shifted(hook.bundles, Phase::pre)))
                             .set(keys::kHelmPolicy, policy_text({}, Dialect::helm))
                             .done());
      return;
    }

    outputs_.push_back(Stamp(step).flatten(options_).done());
    if (step.is_task() && !remaining.empty()) {
      Output copy{&step, {set_annotation(keys::kHelmHook, events_text(remaining))}};
      if (step.new_name.empty()) {
        constexpr std::size_t kLongestBase = 58;
        copy.changes.push_back(
            {{"metadata", "name"}, step.name().substr(0, kLongestBase) + "-hook"});
      }
      outputs_.push_back(std::move(copy));
    }
  }

  /// A hook that some task needs gets a weight below every such task's, and its phase.
  void write_ahead(const std::vector<const Step*>& steps) {
    const Hook& hook = *steps.front()->item->hook;
    Bundles bundles = hook.bundles;
    std::int64_t weight = hook.weight;
    for (const Step* step : steps) {
      if (step->moved && step->place.weight > std::numeric_limits<std::int64_t>::min()) {
        weight = std::min(weight, step->place.weight - 1);
        bundles.push_back(step->bundle());
      }
    }
    Stamp stamp(*steps.front());
    if (events_text(bundles) != events_text(hook.bundles)) {
      stamp.set(keys::kHelmHook, events_text(bundles));
    }
    outputs_.push_back(stamp.set(keys::kHelmWeight, std::to_string(weight)).done());
  }

  const TargetOptions& options_;
  std::vector<Output>& outputs_;
};

// Helm sorts for itself, so the input's order stands.
std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<std::vector<const Step*>> steps_of(plan.inventory->items.size());
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      steps_of[plan.inventory->index_of(step.item)].push_back(&step);
    }
  }
  std::vector<Output> outputs;
  Writer writer(options, outputs);
  for (const auto& steps : steps_of) {
    if (!steps.empty()) {
      writer.write(steps);
    }
  }
  return outputs;
}

}  // namespace

const Target kHelmTarget{.name = "helm", .consumer = consumer, .express = express};

}  // namespace hookfilter
