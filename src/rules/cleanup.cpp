// Rules about hooks that are deleted too soon, or not at all.

#include <fmt/format.h>

#include <algorithm>

#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "plan/uses.hpp"
#include "rules/checks.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kSpared = "it is deleted only before it is created again";

/// For each identity, a delete task that uses it, or nullptr.
std::vector<const Step*> delete_tasks_using(const Plan& plan) {
  std::vector<const Step*> tasks;
  std::for_each(plan.deferred.rbegin(), plan.deferred.rend(), [&](const Step& step) {
    if (step.is_task() && step.event == Event::remove) {
      tasks.push_back(&step);
    }
  });
  return first_users(*plan.inventory, tasks);
}

bool is_spent_support(const Step& step) {
  return !step.is_task() && step.lifetime == Lifetime::until_success;
}

edits::Rewrite without_ttl(const Step& job) {
  return {job.id, {{"spec", "ttlSecondsAfterFinished"}, std::nullopt}};
}

bool has_own_policy(const Step& step) {
  return step.object().annotation(keys::kArgoPolicy).has_value();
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
      if (plan.is_reapplied() && !under_argo::runs_as_own_hook(step, plan.consumer)) {
        outcome.change(without_ttl(step));
        outcome.warn(*step.item,
                     "has ttlSecondsAfterFinished, so a reconciler re-creates and runs it forever",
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
    }
  }
  return outcome;
}

Outcome spare_support(const Plan& plan) {
  Outcome outcome(plan);
  if (!may_delete_early(plan)) {
    return outcome;
  }
  const std::vector<const Step*> delete_tasks = delete_tasks_using(plan);
  std::vector<bool> has_tasks(plan.inventory->releases.size());
  for (const Step& step : plan.steps) {
    has_tasks[step.item->release] = has_tasks[step.item->release] || step.is_task();
  }
  for (const Step& step : plan.steps) {
    if (!is_spent_support(step) || step.item->ignores("early-delete")) {
      continue;
    }
    const Step* delete_task = delete_tasks[step.item->identity];
    std::string message;
    if (plan.consumer.cleanup == Cleanup::early) {
      message = "has hook-succeeded, so it is deleted before the task that needs it starts";
    } else if (plan.consumer.cleanup == Cleanup::at_end && delete_task != nullptr) {
      message = fmt::format("has hook-succeeded, so it is gone when the delete hook {} needs it",
                            delete_task->label());
    } else {
      if (has_tasks[step.item->release]) {
        outcome.note(*step.item,
                     "has hook-succeeded, so Argo CD before 1.8 deletes it before the task that "
                     "needs it starts");
      }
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
