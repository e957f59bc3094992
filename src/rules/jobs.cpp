// Rules about tasks that are not hook Jobs: ordinary Jobs, and tasks of custom kinds.

#include <fmt/format.h>

#include "base/text.hpp"
#include "plan/under_argo.hpp"
#include "plan/words.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

bool is_ordinary_job(const Step& step, const Plan& plan) {
  return step.object().is_job() && !step.item->hook && !step.object().name.empty() &&
         deploys(plan.event) && !under_argo::runs_as_written(step, plan.consumer) &&
         !(plan.consumer.runs_helm_hooks() && step.in_hook_phase());
}

/// Whether the chart has Argo CD delete and create it at each sync.
bool is_forced(const Step& step, const Plan& plan) {
  return plan.consumer.runs_argo_hooks() &&
         contains(step.object().annotation(keys::kArgoOptions).value_or(""), "Force=true");
}

std::string role_flag(const Object& job, std::string_view stem) {
  const std::string word = shell_word(
      fmt::format("{}/{}{}=task", job.kind, stem,
                  stem.size() < job.name.size() ? job.name.substr(stem.size(), 1) + ".*" : ""));
  return fmt::format("--role {1}{0}{1}", word, word.starts_with('\'') ? "" : "'");
}

}  // namespace

Outcome changed_job(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  const bool is_applied_again =
      plan.event != Event::install || plan.is_reapplied() || consumer.runs_helm_hooks();
  for (const Step& step : plan.steps) {
    if (!is_ordinary_job(step, plan) || step.item->ignores("ordinary-job")) {
      continue;
    }
    const Object& job = step.object();
    const std::string_view stem = without_passing_ending(job.name);
    if (consumer.replaces_on_refusal) {
      outcome.change(edits::Ask{step.id, &Step::is_replaceable});
    }
    // Whoever has called it ordinary needs no advice on its role.
    if (!is_applied_again || step.item->given_role) {
      continue;
    }
    const std::string_view fault =
        "is an ordinary Job, which cannot be applied again once it changes";
    if (stem.size() < job.name.size()) {
      if (plan.is_reapplied()) {
        outcome.warn(
            *step.item,
            fmt::format("has a name that ends in what looks like a date or a random part; "
                        "if that changes at each render, each sync runs it again; {} names "
                        "it after its content",
                        role_flag(job, stem)));
        outcome.mark_mild_if(ends_in_hash(job.name));
      }
    } else if (consumer.replaces_on_refusal) {
      outcome.warn(*step.item, std::string(fault), "it is then deleted and created anew");
    } else if (!is_forced(step, plan)) {
      outcome.warn(*step.item, fmt::format("{}; {} cures that", fault, role_flag(job, stem)));
      outcome.mark_mild_if(ends_in_hash(job.name));
    }
  }
  return outcome;
}

Outcome unawaited_task(const Plan& plan) {
  Outcome outcome(plan);
  for (const Step& step : plan.steps) {
    if (step.is_task() && step.object().traits.custom != nullptr &&
        !plan.consumer.awaits_custom_tasks) {
      outcome.warn(*step.item, fmt::format("is a task, but the tool does not wait for a {} "
                                           "unless its own config says how",
                                           step.object().kind));
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
