// Rules about hooks that are deleted too soon, or not at all.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "rules/checks.hpp"
#include "rules/signs.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kSpared = "it is deleted only before it is created again";

/// For each identity, a delete task that uses it, or nullptr.
std::vector<const Step*> delete_tasks_using(const Plan& plan) {
  std::vector<const Step*> users(plan.inventory->identities);
  for (const Step& step : plan.deferred) {
    if (step.is_task() && step.event == Event::remove) {
      for (const Use& use : step.item->uses) {
        users[use.identity] = &step;
      }
    }
  }
  return users;
}

bool is_cleaned_up(const Step& step) {
  return step.item->hook && !step.is_task() && !step.durable && step.policy.on_success;
}

void spare_support(Context& context) {
  const Consumer& consumer = context.consumer;
  Plan& plan = context.plan;
  const std::vector<const Step*> delete_tasks = delete_tasks_using(plan);
  const bool has_tasks = std::ranges::any_of(plan.steps, &Step::is_task);
  for (Step& step : plan.steps) {
    if (!is_cleaned_up(step)) {
      continue;
    }
    const Step* delete_task = delete_tasks[step.item->identity];
    std::string message;
    if (consumer.cleanup == Cleanup::early) {
      message = "has hook-succeeded, so it is deleted before the task that needs it starts";
    } else if (consumer.cleanup == Cleanup::at_end && delete_task != nullptr) {
      message = fmt::format("has hook-succeeded, so it is gone when the delete hook {} needs it",
                            delete_task->label());
    } else {
      if (has_tasks) {
        context.report(Severity::note, *step.item,
                       "has hook-succeeded, so Argo CD before 1.8 deletes it before the task that "
                       "needs it starts");
      }
      continue;
    }
    if (step.object().annotation(keys::kArgoPolicy)) {
      context.warn(*step.item, std::move(message));  // The author's own policy stands.
    } else {
      step.policy = {};
      context.warn(*step.item, std::move(message), std::string(kSpared));
    }
  }
}

/// A reconciler may clean up before the workloads have started, and their Pods come and go later.
void spare_watched_tasks(Context& context) {
  const auto is_at_risk = [](const Step& step) {
    return step.is_task() && step.goes_on_success() &&
           !step.object().annotation(keys::kArgoPolicy);  // The author's own policy stands.
  };
  if (std::ranges::none_of(context.plan.steps, is_at_risk)) {
    return;
  }
  const Signs signs(context.plan);
  for (Step& step : context.plan.steps) {
    const Item* watcher = is_at_risk(step) ? signs.watcher_of(*step.item) : nullptr;
    if (watcher == nullptr) {
      continue;
    }
    std::string message = fmt::format(
        "goes once it succeeds, so {}, which waits to see it, can hang", watcher->object.label());
    if (context.consumer.reapplies && context.consumer.cleanup != Cleanup::never) {
      step.watched = true;
      context.warn(*step.item, std::move(message), std::string(kSpared));
    } else if (step.policy.on_success) {
      context.report(Severity::note, *step.item, message + " under Argo CD");
    }
  }
}

}  // namespace

void job_ttl(Context& context) {
  for (Step& step : context.plan.steps) {
    const std::string& ttl = step.object().spec.ttl;
    if (ttl.empty() || !step.object().is_job()) {
      continue;
    }
    if (!step.is_task()) {
      if (context.is_reapplied() && !step.object().annotation(keys::kArgoHook)) {
        context.warn(*step.item,
                     "has ttlSecondsAfterFinished, so a reconciler re-creates and runs it forever");
      }
    } else if (context.is_reapplied() || context.consumer.waits_for_tasks ||
               context.leaves_helm(step)) {
      step.repairs.push_back({{"spec", "ttlSecondsAfterFinished"}, std::nullopt});
      step.ttl_removed = true;
      context.warn(*step.item,
                   "has ttlSecondsAfterFinished, which can remove it before its result is read",
                   "the TTL is removed");
    }
  }
}

void early_delete(Context& context) {
  if (!context.consumer.runs_helm_hooks && deploys(context.plan.event)) {
    spare_support(context);
    spare_watched_tasks(context);
  }
}

void leftover_hook(Context& context) {
  if (context.consumer.cleanup != Cleanup::never) {
    return;
  }
  for (const Step& step : context.plan.steps) {
    const Object& object = step.object();
    if (is_cleaned_up(step) && (object.spec.is_workload() || object.group() == kRbacGroup)) {
      context.report(Severity::note, *step.item,
                     "stays in the cluster, though Helm would delete it after the event");
    }
  }
}

}  // namespace hookfilter::checks
