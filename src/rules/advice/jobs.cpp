// The rule about Jobs that are no hooks.

#include <fmt/format.h>

#include "base/text.hpp"
#include "model/pattern.hpp"
#include "model/words.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

bool is_ordinary_job(const Step& step, const Plan& plan) {
  return step.object().is_job() && !step.item->hook && !step.object().name.empty() &&
         deploys(plan.event) && !step.runs_as_written &&
         !(plan.target.picks_hooks() && step.in_hook_phase());
}

/// Charts tend to render such a Job for the install alone. No upgrade then meets its old self.
bool seems_rendered_once(const Object& job) {
  return has_term(job.name, {"init", "bootstrap", "install"});
}

/// A name that ends in a hash most likely follows the content, which is what this rule advises.
Severity severity_for(const Object& job, const Target& target) {
  return ends_in_hash(job.name) || (target.renders_chart && seems_rendered_once(job))
             ? Severity::note
             : Severity::warning;
}

Finding immutable_template(const Target& target) {
  Finding finding{.message = std::string(kCannotChange),
                  .evidence = {"It is an ordinary Job, and a Job's Pod template is immutable."}};
  if (target.replaces_on_refusal) {
    finding.repair = kReplaced;
  } else {
    finding.fixes = {
        fixes::flag("If it is safe to run again", "--role", "task"),
        fixes::flag("If you will delete it before each change", "--ignore", "ordinary-job")};
  }
  return finding;
}

Finding dated_name(const Object& job, std::string_view stem) {
  const std::string start = job.kind + "/" + job.name.substr(0, stem.size() + 1);
  return {.message = "may run again at each sync",
          .evidence = {"Its name ends in what looks like a date or a random part."},
          .fixes = {fmt::format("To name it after its content: --role '{}.*=task'",
                                quotable_pattern(std::array{start}))}};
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
    const bool is_dated = stem.size() < job.name.size();
    if (is_dated ? !plan.is_reapplied() : step.is_replaceable && !target.replaces_on_refusal) {
      continue;
    }
    Finding finding = is_dated ? dated_name(job, stem) : immutable_template(target);
    finding.severity = finding.repair.empty() ? severity_for(job, target) : Severity::warning;
    outcome.report(*step.item, std::move(finding));
  }
}

}  // namespace hookfilter::checks
