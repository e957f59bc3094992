#include "plan/select.hpp"

#include <fmt/format.h>

namespace hookfilter {
namespace {

using Phases = std::vector<Phase>;

Phase ordinary_phase(const Item& item) {
  const Wave wave = item.stored_wave.value_or(0);
  return wave == 0 ? Phase::main : wave < 0 ? Phase::pre : Phase::post;
}

/// A filtered hook names only the bundle that it was written for, not its other events. A task
/// therefore runs for that event alone, and the rest is kept lest a pruning tool delete it.
Phases filtered_phases(const Item& item, const Bundle& bundle, Event event) {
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
  return item.is_task() && hook.has_two_phases() ? Phases{install.front()}
                                                 : Phases{Phase::pre, Phase::post};
}

Phases hook_phases(const Item& item, const Hook& hook, Event event) {
  if (hook.with_main && deploys(event)) {
    return {Phase::main};
  }
  if (hook.dialect == Dialect::filtered && !hook.bundles.empty()) {
    return filtered_phases(item, hook.bundles.front(), event);
  }
  return event == Event::sync ? sync_phases(item, hook) : hook.phases(event);
}

Omission left_out(const Item& item, const Hook& hook, Event event) {
  if (hook.bundles.empty() && !hook.unknown_events.empty()) {
    return {&item, fmt::format(R"(unknown event "{}")", hook.unknown_events.front())};
  }
  if (event == Event::remove && item.role == Role::durable) {
    return {&item, "kept: a durable hook", Omission::Cause::kept};
  }
  return {&item, hook.events_text + " hook"};
}

void select_ordinary(Plan& plan, const Item& item) {
  const Object& object = item.object;
  if (deploys(plan.event)) {
    plan.add(step_for(item, plan.event, object.is_setup() ? Phase::setup : ordinary_phase(item)));
  } else if (plan.event == Event::test) {
    plan.omitted.push_back({&item, "not a test", Omission::Cause::elsewhere});
  } else if (object.is_setup()) {
    plan.omitted.push_back(
        {&item, "kept: deleting it would delete all that is in it", Omission::Cause::kept});
  } else if (object.is_kept()) {
    plan.omitted.push_back({&item, "kept: helm.sh/resource-policy", Omission::Cause::kept});
  } else {
    plan.add(step_for(item, plan.event, Phase::main));
  }
}

/// A webhook that an earlier event has left would outlive its backend, and refuse every request.
bool goes_with_main(const Item& item, const Hook& hook, Event event) {
  return event == Event::remove && item.object.is_admission_backend() && hook.is_deployed() &&
         !hook.lists(Event::remove) && !item.object.is_kept() && item.given_role != Role::durable;
}

void select_hook(Plan& plan, const Item& item, const Hook& hook) {
  if (goes_with_main(item, hook, plan.event)) {
    plan.add(step_for(item, plan.event, Phase::main)).lifetime = Lifetime::release;
    return;
  }
  const Phases phases = hook_phases(item, hook, plan.event);
  if (phases.empty()) {
    plan.omitted.push_back(left_out(item, hook, plan.event));
    return;
  }
  const bool is_setup = item.object.is_setup() && deploys(plan.event);
  for (const Phase phase : is_setup ? Phases{Phase::setup} : phases) {
    plan.add(step_for(item, plan.event, phase));
  }
}

}  // namespace

Plan select(const Inventory& inventory, Event event, const Target& target) {
  Plan plan{.inventory = &inventory, .event = event, .target = target};
  plan.warnings = inventory.warnings;
  plan.steps.reserve(inventory.items.size());
  for (const Item& item : inventory.items) {
    // What was ordinary before it got its role still goes when the release does.
    if (item.hook && (deploys(event) || !item.is_made_hook() || item.role == Role::durable)) {
      select_hook(plan, item, *item.hook);
    } else {
      select_ordinary(plan, item);
    }
  }
  return plan;
}

}  // namespace hookfilter
