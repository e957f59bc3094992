#include "plan/select.hpp"

#include <fmt/format.h>

namespace hookfilter {
namespace {

using Phases = std::vector<Phase>;

Phase ordinary_phase(const Item& item) {
  const int wave = item.stored_wave.value_or(0);
  return wave == 0 ? Phase::main : wave < 0 ? Phase::pre : Phase::post;
}

/// A filtered hook names only the bundle that it was written for, not its other events. A task
/// therefore runs for that event alone, and the rest is kept lest a pruning tool delete it.
Phases settled_phases(const Item& item, const Bundle& bundle, Event event) {
  const auto is_synced = [](Event e) { return deploys(e) && e != Event::rollback; };
  const bool through_sync = (event == Event::sync || bundle.event == Event::sync) &&
                            is_synced(event) && is_synced(bundle.event);
  const bool is_kept = !item.is_task() && deploys(event) && deploys(bundle.event);
  return event == bundle.event || through_sync || is_kept ? Phases{bundle.phase} : Phases{};
}

Phases sync_phases(const Item& item, const Hook& hook) {
  const Phases install = hook.phases(Event::install);
  const Phases upgrade = hook.phases(Event::upgrade);
  if (install.empty() || upgrade.empty() || install == upgrade) {
    return install.empty() ? upgrade : install;
  }
  // A task keeps one run, which a rule then moves to main; its support serves either phase.
  return item.is_task() ? Phases{install.front()} : Phases{Phase::pre, Phase::post};
}

Phases hook_phases(const Item& item, const Hook& hook, Event event) {
  if (hook.with_main && deploys(event)) {
    return {Phase::main};
  }
  if (hook.dialect == Dialect::filtered && !hook.bundles.empty()) {
    return settled_phases(item, hook.bundles.front(), event);
  }
  return event == Event::sync ? sync_phases(item, hook) : hook.phases(event);
}

std::string reason_for(const Item& item, const Hook& hook, Event event) {
  if (hook.bundles.empty() && !hook.unknown_events.empty()) {
    return fmt::format("unknown event \"{}\"", hook.unknown_events.front());
  }
  if (event == Event::remove && item.role == Role::durable) {
    return "kept: a durable hook";
  }
  return hook.events_text + " hook";
}

/// Why a delete or a test does not touch an ordinary object; empty if it does.
std::string_view reason_to_spare(const Object& object, Event event) {
  if (event == Event::test) {
    return "not a test";
  }
  if (event == Event::remove && object.is_setup()) {
    return "kept: deleting it would delete all that is in it";
  }
  return event == Event::remove && object.is_kept() ? "kept: helm.sh/resource-policy" : "";
}

}  // namespace

Plan select(const Inventory& inventory, Event event, const Consumer& consumer) {
  Plan plan{.inventory = &inventory, .event = event};
  plan.steps.reserve(inventory.items.size());
  for (const Item& item : inventory.items) {
    const bool is_setup = item.object.is_setup() && deploys(event);
    if (!item.hook) {
      if (const auto reason = reason_to_spare(item.object, event); !reason.empty()) {
        plan.omitted.push_back({&item, std::string(reason)});
      } else {
        const Phase phase = event == Event::remove ? Phase::main : ordinary_phase(item);
        plan.steps.push_back(step_for(item, event, is_setup ? Phase::setup : phase));
      }
      continue;
    }

    const Phases phases = hook_phases(item, *item.hook, event);
    if (phases.empty()) {
      plan.omitted.push_back({&item, reason_for(item, *item.hook, event)});
      continue;
    }
    for (const Phase phase : is_setup ? Phases{Phase::setup} : phases) {
      plan.steps.push_back(step_for(item, event, phase));
      plan.steps.back().pinned =
          item.hook->dialect == Dialect::argocd && consumer.argo_hooks == ArgoHooks::native;
    }
  }
  return plan;
}

}  // namespace hookfilter
