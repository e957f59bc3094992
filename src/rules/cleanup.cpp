// Rules about hooks that are deleted too soon, or not at all.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "plan/uses.hpp"
#include "rules/checks.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

/// Consumers look at a task every few seconds.
constexpr int kAmpleTtl = 60;

constexpr std::string_view kSpared = "it is deleted only before it is created again";

/// Finds the delete tasks that need a hook of the sync, and will not get it anew.
class DeleteNeeds {
 public:
  explicit DeleteNeeds(const Plan& plan) {
    for (const Phase phase : {Phase::pre, Phase::post}) {
      const Bundle bundle{Event::remove, phase};
      std::vector<const Step*> tasks;
      for (const Step& step : plan.deferred) {
        if (step.bundle() == bundle && step.is_task() && !holds(plan.consumer.ignores, bundle)) {
          tasks.push_back(&step);
        }
      }
      std::vector<const Step*>& users = users_[phase] = first_users(*plan.inventory, tasks);
      for (const Step& step : plan.deferred) {
        if (step.bundle() == bundle && !plan.consumer.one_event_per_delete_hook) {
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

bool is_spent_support(const Step& step) {
  return !step.is_task() && step.lifetime == Lifetime::until_success;
}

edits::Rewrite without_ttl(const Step& job) {
  return {job.id, {{"spec", "ttlSecondsAfterFinished"}, std::nullopt}};
}

/// Whether an earlier run has written its policy for Argo CD, or the author has beside Helm's.
bool has_own_policy(const Step& step) {
  return step.object().annotation(keys::kArgoPolicy) && !step.item->is_argo_hook();
}

/// Whether the consumer might delete a hook at another moment than Helm does.
bool may_delete_early(const Plan& plan) {
  return !plan.consumer.runs_helm_hooks() && deploys(plan.event);
}

}  // namespace

Outcome job_ttl(const Plan& plan) {
  Outcome outcome(plan);
  for (const Step& step : plan.steps) {
    if (step.object().spec.ttl.empty() || !step.object().is_job() ||
        step.item->ignores("job-ttl")) {
      continue;
    }
    if (!step.is_task()) {
      if (plan.is_reapplied() && !under_argo::runs_as_written(step, plan.consumer)) {
        outcome.change(without_ttl(step));
        outcome.warn(
            *step.item,
            "has ttlSecondsAfterFinished, so a tool that syncs re-creates and runs it forever",
            "the TTL is removed");
      }
    } else if (plan.is_reapplied() || plan.consumer.polls_tasks ||
               under_helm::becomes_ordinary(step, plan.consumer)) {
      outcome.change(without_ttl(step));
      if (step.lifetime == Lifetime::event) {
        outcome.change(edits::SetLifetime{step.id, Lifetime::until_success});
      }
      outcome.warn(*step.item,
                   "has ttlSecondsAfterFinished, which can remove it before its result is read",
                   "the TTL is removed");
      outcome.mark_mild_if(parse_integer<int>(step.object().spec.ttl) >= kAmpleTtl);
    }
  }
  return outcome;
}

Outcome spare_support(const Plan& plan) {
  Outcome outcome(plan);
  if (!may_delete_early(plan)) {
    return outcome;
  }
  const DeleteNeeds needs(plan);
  for (const Step& step : plan.steps) {
    if (!is_spent_support(step) || step.item->ignores("early-delete")) {
      continue;
    }
    const Step* delete_task = needs.user_of(step, Phase::pre);
    delete_task = delete_task == nullptr ? needs.user_of(step, Phase::post) : delete_task;
    std::string message;
    if (plan.consumer.cleanup == Cleanup::early) {
      message = "has hook-succeeded, so it is deleted before the task that needs it starts";
    } else if (plan.consumer.cleanup == Cleanup::at_end && delete_task != nullptr) {
      message = fmt::format("has hook-succeeded, so it is gone when the delete hook {} needs it",
                            delete_task->label());
    } else {
      continue;
    }
    if (has_own_policy(step)) {
      outcome.warn(*step.item, std::move(message));
    } else {
      outcome.change(edits::SetLifetime{step.id, Lifetime::event});
      outcome.warn(*step.item, std::move(message), std::string(kSpared));
    }
  }
  return outcome;
}

// Argo CD deletes every hook of the syncs before it starts the post-delete hooks. Helm leaves them.
Outcome spare_post_delete_support(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_argo_hooks() || plan.deferred.empty()) {
    return outcome;
  }
  const DeleteNeeds needs(plan);
  for (const Step& step : plan.steps) {
    const Step* task = step.is_task() ? nullptr : needs.user_of(step, Phase::post);
    if (task != nullptr && !step.is_kept() && !step.item->was_filtered() &&
        !step.item->ignores("early-delete")) {
      outcome.change(edits::Ask{step.id, &Step::outlasts_deletion});
      outcome.warn(*step.item,
                   fmt::format("is deleted with the application, before the post-delete hook {} "
                               "needs it",
                               task->label()),
                   "it stays behind, for you to delete");
    }
  }
  return outcome;
}

// A reconciler may clean up before the workloads have started, and their Pods come and go later.
Outcome spare_watched_tasks(const Plan& plan) {
  Outcome outcome(plan);
  const auto is_at_risk = [](const Step& step) {
    return step.is_task() && step.lifetime == Lifetime::until_success && !has_own_policy(step) &&
           !step.item->ignores("early-delete");
  };
  if (!may_delete_early(plan) || std::ranges::none_of(plan.steps, is_at_risk)) {
    return outcome;
  }
  const Waits waits(plan);
  for (const Step& step : plan.steps) {
    const Step* watcher = is_at_risk(step) ? waits.watcher_of(step) : nullptr;
    if (watcher == nullptr) {
      continue;
    }
    std::string message = fmt::format(
        "goes once it succeeds, so {}, which waits to see it, can hang", watcher->label());
    if (plan.consumer.upkeep == Upkeep::reconciles && plan.consumer.cleanup != Cleanup::never) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::event});
      outcome.warn(*step.item, std::move(message), std::string(kSpared));
    } else if (step.item->as_hook().policy.on_success) {
      outcome.note(*step.item, message + " under Argo CD");
    }
  }
  return outcome;
}

Outcome leftover_hook(const Plan& plan) {
  Outcome outcome(plan);
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (plan.consumer.cleanup == Cleanup::never && is_spent_support(step) &&
        (object.spec.is_workload() || object.group() == kRbacGroup)) {
      outcome.note(*step.item, "stays in the cluster, though Helm would delete it after the event");
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
