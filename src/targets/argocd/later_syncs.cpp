// Rules about what Argo CD does after the first sync.

#include "rules/checks.hpp"
#include "rules/lifetime/durable.hpp"
#include "rules/lifetime/recreation.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

void carry_durable(const Plan& plan, Outcome& outcome) {
  if (!follows_install(plan.event)) {
    return;
  }
  const Recreation recreation(*plan.inventory);
  carry_over(plan, outcome, [&](const Item& item) {
    // Argo CD prunes no hook, and would empty this one without running the task that fills it in.
    return !is_install_only_secret(item) &&
           (!recreation.is_filled_in(item) || recreation.harms(item));
  });
}

void keep_what_would_suffer(const Plan& plan, Outcome& outcome) {
  const Recreation recreation(*plan.inventory);
  keep_durable(plan, outcome, [&](const Item& item) { return !recreation.harms(item); });
}

// Without its TTL the Job stays, and the next version of it could not be applied.
void replace_lasting_jobs(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    // With `Replace`, a forced Job would run at every sync.
    if (plan.is_reapplied() && !is_hook(step) && !step.is_task() && !step.runs_as_written &&
        !step.object().spec.ttl_key.empty() && step.object().is_job() &&
        !has_option(step, "Replace=true")) {
      outcome.change(edits::Ask{step.id, &Step::is_replaceable});
    }
  }
}

}  // namespace

void add_later_sync_checks(const TargetOptions& options, Target& target) {
  target.omits = {checks::carry_durable_hooks, checks::keep_durable_hooks, checks::repeated_tasks};
  target.checks.insert(target.checks.end(),
                       {{"durable-hook", Pass::contents, carry_durable},
                        {"durable-hook", Pass::contents, keep_what_would_suffer, kOnce}});
  if (options.argocd_version >= kForcesSince) {
    target.checks.push_back({"job-ttl", Pass::lifetime, replace_lasting_jobs});
  }
}

}  // namespace hookfilter::argocd
