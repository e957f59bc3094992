// The rule about one `sync` output that has to serve both the install and every upgrade.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.hpp"
#include "plan/clues.hpp"
#include "plan/under_argo.hpp"
#include "rules/checks.hpp"
#include "rules/guesses.hpp"
#include "rules/moves.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kExactOrder =
    "--event install, then --event upgrade, gives Helm's exact order";

bool is_before_upgrades_only(const Step& step) {
  return step.is_task() && step.phase == Phase::pre && step.item->as_hook().lists(Event::upgrade) &&
         !step.item->as_hook().lists(Event::install);
}

/// Finds the migrations that Helm runs after an install and before an upgrade, and that can come
/// before main at the install too. Unfiltered, Argo CD has them there, where a failure holds the
/// new version back.
class EarlyMigrations {
 public:
  explicit EarlyMigrations(const Plan& plan) {
    for (const Step& step : plan.steps) {
      OfRelease& release = releases_[step.item->release];
      if (!step.is_task()) {
        if (step.object().may_be_called()) {
          release.callable.push_back(step.item);
        }
      } else if (step.item->as_hook().lists(Event::install) && step.phase == Phase::pre) {
        release.last_pre_weight = std::max(release.last_pre_weight, step.weight);
      } else if (step.item->as_hook().lists(Event::install) && release.next_task == nullptr) {
        release.next_task = &step;
      }
    }
  }

  [[nodiscard]] bool has(const Step& step) const {
    const Item& task = *step.item;
    const OfRelease& release = releases_.at(task.release);
    if (&step != release.next_task || step.weight <= release.last_pre_weight ||
        !task.as_hook().lists({Event::upgrade, Phase::pre}) || !migrates(task.object) ||
        under_argo::written_wave(task.object) ||
        std::ranges::any_of(task.calls, &Call::is_to_application)) {
      return false;
    }
    // All that it could call has to be the application itself, or a database that will come ahead.
    // If some workloads wait for it, the others are meant to be running by then.
    const auto waits = [&](const Item* other) { return other->waits_for(task); };
    const bool is_awaited = std::ranges::any_of(release.callable, waits);
    return std::ranges::all_of(release.callable, [&](const Item* other) {
      return (is_awaited ? waits(other) : share_an_image(task.object, other->object)) ||
             std::ranges::any_of(task.calls, [&](const Call& call) {
               return call.is_real() &&
                      (call.service == other || holds(call.service->backends, other));
             });
    });
  }

 private:
  struct OfRelease {
    std::int64_t last_pre_weight = std::numeric_limits<std::int64_t>::min();
    const Step* next_task = nullptr;  ///< The install's first after those of the pre phase.
    std::vector<const Item*> callable;
  };

  std::map<ReleaseId, OfRelease> releases_;
};

/// For a task that has one phase at an install and another at an upgrade.
void choose_phase(const Step& task, bool comes_early, Outcome& outcome) {
  constexpr std::string_view kFault = "has one phase at install and another at upgrade";
  if (comes_early) {
    outcome.warn(
        *task.item,
        fmt::format("{}, so it runs before the ordinary objects (a guess from its name and "
                    "its image, that it needs none of them but its database); {}",
                    kFault, kExactOrder));
    outcome.change(edits::Join{task.id, Phase::pre});
    return;
  }
  outcome.warn(
      *task.item,
      fmt::format(
          "{}, so it runs with the ordinary objects, and its failure does not hold them back; {}",
          kFault, kExactOrder));
  if (task.phase != Phase::main) {
    outcome.change(edits::Join{task.id, Phase::main});
  }
}

}  // namespace

Outcome sync_phase(const Plan& plan) {
  Outcome outcome(plan);
  if (plan.event != Event::sync) {
    return outcome;
  }
  const auto early =
      plan.consumer.runs_argo_hooks() ? std::optional<EarlyMigrations>(plan) : std::nullopt;
  NeedSearch grants(*plan.inventory, &Use::granted);
  std::map<ReleaseId, std::vector<const Step*>> lacking;
  for (const Step& step : plan.steps) {
    if (!is_open_task(step, plan) || step.is_fixed() || step.item->ignores("sync-phase")) {
      continue;
    }
    const std::vector<Phase> install = step.item->as_hook().phases(Event::install);
    const std::vector<Phase> upgrade = step.item->as_hook().phases(Event::upgrade);
    if (!install.empty() && !upgrade.empty() && install != upgrade) {
      choose_phase(step, early && early->has(step), outcome);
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
