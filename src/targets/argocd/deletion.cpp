// Checks about the hooks that Argo CD deletes, and those that it runs at a delete.

#include <fmt/format.h>

#include <functional>
#include <map>
#include <set>
#include <utility>

#include "plan/index.hpp"
#include "targets/argocd/argocd.hpp"

namespace hookfilter::argocd {
namespace {

/// Finds the delete tasks that need a hook of the sync, and will not get it anew.
class DeleteNeeds {
 public:
  DeleteNeeds(const Plan& plan, DeleteHooks hooks) {
    for (const Phase phase : {Phase::pre, Phase::post}) {
      const Bundle bundle{Event::remove, phase};
      std::vector<const Step*> tasks;
      for (const Step& step : plan.deferred) {
        if (step.bundle() == bundle && (step.is_task() || step.object().spec.is_workload()) &&
            hooks.runs(phase)) {
          tasks.push_back(&step);
        }
      }
      std::vector<const Step*>& users = users_[phase] = first_users(*plan.inventory, tasks);
      for (const Step& step : plan.deferred) {
        if (step.bundle() == bundle && !hooks.has_one_event()) {
          users[step.item->identity] = nullptr;
        }
      }
    }
    for (const Item& item : plan.inventory->items) {
      for (const Phase phase :
           item.hook ? item.hook->phases(Event::remove) : std::vector<Phase>()) {
        listed_.emplace(item.identity, phase);
      }
    }
  }

  /// A task of that phase of a delete that needs `step`, or nullptr.
  [[nodiscard]] const Step* user_of(const Step& step, Phase phase) const {
    const Item& item = *step.item;
    // The chart has not given the task an ordinary object that a delete has removed by then, nor
    // RBAC that it only lends to the tasks of a sync.
    const bool is_withheld =
        !listed_.contains({item.identity, phase}) &&
        (!item.hook || (item.hook->policy.on_success && item.object.group() == kRbacGroup));
    return is_withheld ? nullptr : users_.at(phase)[item.identity];
  }

 private:
  std::map<Phase, std::vector<const Step*>> users_;
  std::set<std::pair<Identity, Phase>> listed_;
};

void spare(const Step& step, std::string_view moment, Outcome& outcome) {
  if (!step.has_fixed_policy) {
    outcome.change(edits::SetLifetime{step.id, Lifetime::event});
  }
  outcome.report(*step.item,
                 {.message = "would be deleted too early",
                  .evidence = {fmt::format("It has hook-succeeded, so it is gone {}.", moment)},
                  .repair = std::string(step.has_fixed_policy ? "" : kSpared)});
}

void spare_all_support(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (deploys(plan.event) && step.is_spent_support()) {
      spare(step, "before the task that needs it starts", outcome);
    }
  }
}

void spare_delete_support(DeleteHooks hooks, const Plan& plan, Outcome& outcome) {
  const DeleteNeeds needs(plan, hooks);
  for (const Step& step : plan.steps) {
    const Step* task = needs.user_of(step, Phase::pre);
    task = task == nullptr ? needs.user_of(step, Phase::post) : task;
    if (task != nullptr && step.is_spent_support()) {
      spare(step, fmt::format("when the delete hook {} needs it", task->label()), outcome);
    }
  }
}

// Argo CD deletes every hook of the syncs before it starts the post-delete hooks. Helm leaves them.
void spare_post_delete_support(DeleteHooks hooks, const Plan& plan, Outcome& outcome) {
  const DeleteNeeds needs(plan, hooks);
  for (const Step& step : plan.steps) {
    const Step* task = step.is_task() ? nullptr : needs.user_of(step, Phase::post);
    if (task == nullptr) {
      continue;
    }
    outcome.change(edits::Ask{step.id, &Step::outlasts_deletion});
    if (!step.is_kept()) {
      outcome.report(*step.item,
                     {.message = "would be deleted too early",
                      .evidence = {fmt::format(
                          "It goes with the application, before the post-delete hook {} needs it.",
                          task->label())},
                      .repair = "it stays behind, for you to delete"});
    }
  }
}

// Argo CD prunes no hook, so the Pod of a finished task would stay for as long as the application.
void release_claims(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  std::set<const Item*> watched;
  std::set<const Item*> claims;
  for (const Step& step : plan.steps) {
    for (const Wait& wait : step.item->waits) {
      watched.insert(wait.job);
    }
    if (step.object().is_claim() && !step.is_kept()) {
      claims.insert(step.item);
    }
  }
  for (const Step& step : plan.steps) {
    const auto claim = std::ranges::find_if(
        step.item->referents, [&](const Item* used) { return claims.contains(used); });
    if (step.is_task() && step.lifetime == Lifetime::event && claim != step.item->referents.end() &&
        !watched.contains(step.item) && !step.has_fixed_policy && !step.runs_as_written) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::until_success});
      outcome.report(*step.item, {.severity = Severity::note,
                                  .message = fmt::format("would keep {} from being deleted",
                                                         (*claim)->object.label()),
                                  .evidence = {"Its finished Pod still mounts that claim."},
                                  .repair = "it is deleted once the sync has succeeded"});
    }
  }
}

void unsupported_hook(DeleteHooks hooks, const Plan& plan, Outcome& outcome) {
  std::vector<const Step*> other_step(plan.inventory->items.size());
  for (const Step& step : plan.steps) {
    other_step[plan.inventory->index_of(step.item)] = &step;
  }
  for (const Step& step : plan.deferred) {
    const Step* other = std::exchange(other_step[plan.inventory->index_of(step.item)], &step);
    const std::string bundle = name_of(step.bundle());
    if (other != nullptr && other->is_lasting()) {
      continue;
    }
    const auto report = [&](std::string why) {
      outcome.report(*step.item, {.message = fmt::format("would not run as a {} hook", bundle),
                                  .evidence = {std::move(why)}});
    };
    if (!hooks.runs(step.phase)) {
      report("This version of Argo CD never runs those.");
    } else if (other != nullptr && hooks.has_one_event() &&
               (other->event != Event::remove || hooks.runs(other->phase)) &&
               (step.is_task() || other->event == Event::remove)) {
      report("This version of Argo CD runs one only if the hook has no other event.");
    } else if (other != nullptr && step.is_task() && step.phase == Phase::pre &&
               other->lifetime != Lifetime::until_success) {
      report("Argo CD takes it for done as long as the Job of the last sync exists.");
    }
  }
}

}  // namespace

void add_early_cleanup(const TargetOptions& options, Target& target) {
  if (options.argocd_version < Version{1, 8, 0}) {
    target.cleans_up = true;
    target.checks.push_back({"early-delete", Pass::lifetime, spare_all_support});
  }
}

void add_deletion_checks(const TargetOptions& options, Target& target) {
  const DeleteHooks hooks{options.argocd_version};
  add_early_cleanup(options, target);
  target.checks.insert(
      target.checks.end(),
      {{"early-delete", Pass::lifetime, std::bind_front(spare_delete_support, hooks)},
       {"early-delete", Pass::lifetime, std::bind_front(spare_post_delete_support, hooks), kOnce},
       {"held-claim", Pass::lifetime, release_claims, kOnce},
       {"unsupported-hook", Pass::review, std::bind_front(unsupported_hook, hooks)}});
}

}  // namespace hookfilter::argocd
