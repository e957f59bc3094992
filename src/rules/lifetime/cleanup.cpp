// Rules about hooks that are deleted too soon, or not at all.

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "model/uses.hpp"
#include "plan/index.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// Targets look at a task every few seconds.
constexpr int kAmpleTtl = 60;

edits::Rewrite without_ttl(const Step& job) {
  return {job.id, {{"spec", std::string(job.object().spec.ttl_key)}, std::nullopt}};
}

}  // namespace

void job_ttl(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    const std::string_view key = step.object().spec.ttl_key;
    if (key.empty()) {
      continue;
    }
    if (!step.is_task()) {
      if (plan.is_reapplied() && !step.runs_as_written) {
        outcome.change(without_ttl(step));
        outcome.report(*step.item,
                       {.message = "would run again and again",
                        .evidence = {fmt::format(
                            "Its {} removes it, and the next sync creates it anew.", key)},
                        .repair = "the TTL is removed"});
      }
    } else if (plan.is_reapplied() || plan.target.polls_tasks || step.is_made_ordinary) {
      outcome.change(without_ttl(step));
      if (step.lifetime == Lifetime::event) {
        outcome.change(edits::SetLifetime{step.id, Lifetime::until_success});
      }
      outcome.report(*step.item,
                     {.message = "can be removed before its result is read",
                      .evidence = {fmt::format("It has {}.", key)},
                      .repair = "the TTL is removed",
                      .is_mild = parse_integer<int>(step.object().spec.ttl) >= kAmpleTtl});
    }
  }
}

// A reconciler may clean up before the workloads have started, and their Pods come and go later.
void spare_watched_tasks(const Plan& plan, Outcome& outcome) {
  std::map<const Item*, const Step*> watchers;
  for (const Step& step : plan.steps) {
    for (const Wait& wait : step.item->waits) {
      if (!step.item->hook && step.object().is_active() && deploys(plan.event)) {
        watchers.try_emplace(wait.job, &step);
      }
    }
  }
  for (const Step& step : plan.steps) {
    if (!step.is_task() || step.lifetime != Lifetime::until_success || step.has_fixed_policy ||
        !watchers.contains(step.item)) {
      continue;
    }
    Finding finding{.message = "can be deleted too early by a sync",
                    .evidence = {fmt::format("It goes once it succeeds, and {} waits to see it.",
                                             watchers.at(step.item)->label())}};
    if (plan.target.upkeep == Upkeep::reconciles && plan.target.cleans_up) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::event});
      finding.repair = kSpared;
      outcome.report(*step.item, std::move(finding));
    } else if (step.item->as_hook().policy.on_success) {
      finding.severity = Severity::note;
      outcome.report(*step.item, std::move(finding));
    }
  }
}

// When a resource that provides a Secret is deleted, its controller deletes the Secret too.
void spare_providers(const Plan& plan, Outcome& outcome) {
  const auto is_spent = [](const Step& step) {
    return step.is_spent_support() && !step.object().spec.provides.empty();
  };
  if (!plan.target.cleans_up || plan.is_reapplied() || !deploys(plan.event) ||
      std::ranges::none_of(plan.steps, is_spent)) {
    return;
  }
  const StepIndex index(plan);
  UseWalk walk(*plan.inventory);
  std::set<const Step*> spared;
  for (std::size_t i = plan.steps.size(); i-- > 0;) {
    const Step& user = plan.steps[i];
    for (const Use& use : walk.next(*user.item)) {
      const Step* provider = index.serving(user.phase, use.identity);
      if (provider != nullptr && is_spent(*provider) && !provider->has_fixed_policy &&
          (provider->phase < user.phase || user.is_lasting()) && spared.insert(provider).second) {
        outcome.change(edits::SetLifetime{provider->id, Lifetime::event});
        outcome.report(*provider->item,
                       {.message = "would be deleted too early",
                        .evidence = {fmt::format(
                            "It has hook-succeeded, so what it provides is gone when {} needs it.",
                            user.label())},
                        .repair = std::string(kSpared)});
      }
    }
  }
}

void leftover_hook(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (!plan.target.cleans_up && step.is_spent_support() &&
        (object.spec.is_workload() || object.group() == kRbacGroup)) {
      outcome.report(*step.item, {.severity = Severity::note,
                                  .message = "stays in the cluster",
                                  .evidence = {"Helm would delete it after the event."}});
    }
  }
}

}  // namespace hookfilter::checks
