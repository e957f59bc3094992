// The rule about one `sync` output that has to serve both the install and every upgrade.

#include <fmt/format.h>

#include <map>

#include "rules/checks.hpp"
#include "rules/moves.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kExactOrder =
    "--event install, then --event upgrade, gives Helm's exact order";

bool is_before_upgrades_only(const Step& step) {
  return step.is_task() && step.phase == Phase::pre && step.item->as_hook().lists(Event::upgrade) &&
         !step.item->as_hook().lists(Event::install);
}

}  // namespace

Outcome sync_phase(const Plan& plan) {
  Outcome outcome(plan);
  if (plan.event != Event::sync) {
    return outcome;
  }
  NeedSearch grants(*plan.inventory, &Use::granted);
  std::map<ReleaseId, std::vector<const Step*>> lacking;
  for (const Step& step : plan.steps) {
    if (!is_open_task(step, plan) || step.is_fixed() || step.item->ignores("sync-phase")) {
      continue;
    }
    const std::vector<Phase> install = step.item->as_hook().phases(Event::install);
    const std::vector<Phase> upgrade = step.item->as_hook().phases(Event::upgrade);
    if (!install.empty() && !upgrade.empty() && install != upgrade) {
      outcome.warn(*step.item, fmt::format("has one phase at install and another at upgrade, so it "
                                           "runs with main; {}",
                                           kExactOrder));
      if (step.phase != Phase::main) {
        outcome.change(edits::JoinMain{step.id});
      }
    } else if (is_before_upgrades_only(step) && !step.item->lacks.empty()) {
      lacking[step.item->release].push_back(&step);
    } else if (step.phase == Phase::pre && !install.empty() &&
               !lacking[step.item->release].empty() && !grants.among_needs_of(*step.item).empty()) {
      // Under Helm this task has run before any upgrade, and it may be what creates the Secret.
      const Step& first = *lacking[step.item->release].front();
      outcome.change(Edge{step.id, first.id, Until::ready, Strength::guess, Reason::waits});
      outcome.warn(*first.item,
                   fmt::format("runs before upgrades only and needs {}, which the input lacks and "
                               "{} may create (a guess from its RBAC)",
                               first.item->lacks.front(), step.label()),
                   "that task now comes first");
    }
  }
  return outcome;
}

Outcome first_sync(const Plan& plan) {
  Outcome outcome(plan);
  if (plan.event != Event::sync) {
    return outcome;
  }
  // What has come ahead precedes the task that it serves, and the last of it matters most.
  std::map<const Item*, const Step*> last_needs;
  for (const Step& step : plan.steps) {
    if (!step.item->hook && step.cause) {
      const Step*& last = last_needs[step.cause->then];
      last = last != nullptr && last->object().is_active() ? last : &step;
    }
    const auto need = is_before_upgrades_only(step) ? last_needs.find(step.item) : last_needs.end();
    if (need != last_needs.end()) {
      outcome.warn(*step.item,
                   fmt::format("runs before upgrades only, but the first sync runs it too; so {} "
                               "comes ahead of it, and later syncs update that before it runs; {}",
                               need->second->label(), kExactOrder));
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
