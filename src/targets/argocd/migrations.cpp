// Which migrations can run before main at every sync.

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.hpp"
#include "infer/clues.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

/// Finds the migrations that Helm runs after an install and before an upgrade, and that can come
/// before main at the install too. Unfiltered, Argo CD has them there, where a failure holds the
/// new version back.
class EarlyMigrations {
 public:
  explicit EarlyMigrations(const Plan& plan) {
    for (const Step& step : plan.steps) {
      OfRelease& release = releases_[step.item->scope];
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
    const OfRelease& release = releases_.at(task.scope);
    if (&step != release.next_task || step.weight <= release.last_pre_weight ||
        !task.as_hook().lists({Event::upgrade, Phase::pre}) || !migrates(task.object) ||
        written_wave(task.object) || std::ranges::any_of(task.calls, &Call::is_to_application)) {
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

  std::map<ScopeId, OfRelease> releases_;
};

}  // namespace

void early_migration(const Plan& plan, Outcome& outcome) {
  if (plan.event != Event::sync) {
    return;
  }
  const EarlyMigrations early(plan);
  for (const Step& step : plan.steps) {
    if (step.is_task() && !step.is_fixed() && step.item->as_hook().has_two_phases() &&
        early.has(step)) {
      outcome.change(edits::Join{step.id, Phase::pre});
    }
  }
}

}  // namespace hookfilter::argocd
