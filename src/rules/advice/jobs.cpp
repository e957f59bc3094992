// The rule about Jobs that are no hooks.

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/words.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

bool is_ordinary_job(const Step& step, const Plan& plan) {
  return step.object().is_job() && !step.item->hook && !step.object().name.empty() &&
         deploys(plan.event) && !step.runs_as_written &&
         !(plan.target.picks_hooks() && step.in_hook_phase());
}

std::string role_flag(const Object& job, std::string_view stem) {
  const std::string word = shell_word(
      fmt::format("{}/{}{}=task", job.kind, stem,
                  stem.size() < job.name.size() ? job.name.substr(stem.size(), 1) + ".*" : ""));
  return fmt::format("--role {1}{0}{1}", word, word.starts_with('\'') ? "" : "'");
}

}  // namespace

void changed_job(const Plan& plan, Outcome& outcome) {
  const Target& target = plan.target;
  const bool is_applied_again =
      plan.event != Event::install || plan.is_reapplied() || target.picks_hooks();
  for (const Step& step : plan.steps) {
    if (!is_ordinary_job(step, plan)) {
      continue;
    }
    const Object& job = step.object();
    const std::string_view stem = without_volatile_suffix(job.name);
    if (target.replaces_on_refusal) {
      outcome.change(edits::Ask{step.id, &Step::is_replaceable});
    }
    // Whoever has called it ordinary needs no advice on its role.
    if (!is_applied_again || step.item->given_role) {
      continue;
    }
    const std::string_view fault =
        "is an ordinary Job, which cannot be applied again once it changes";
    // A name that ends in a hash most likely follows the content, which is what this rule advises.
    const Severity severity = ends_in_hash(job.name) ? Severity::note : Severity::warning;
    if (stem.size() < job.name.size()) {
      if (plan.is_reapplied()) {
        outcome.report(
            severity, *step.item,
            fmt::format("has a name that ends in what looks like a date or a random part; "
                        "if that changes at each render, each sync runs it again; {} names "
                        "it after its content",
                        role_flag(job, stem)));
      }
    } else if (target.replaces_on_refusal) {
      outcome.warn(*step.item, std::string(fault), "it is then deleted and created anew");
    } else if (!step.is_replaceable) {
      outcome.report(severity, *step.item,
                     fmt::format("{}; {} cures that", fault, role_flag(job, stem)));
    }
  }
}

}  // namespace hookfilter::checks
