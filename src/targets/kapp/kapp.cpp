// What Carvel kapp does with the objects that it is given.

#include "targets/kapp/kapp.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "rules/naming/fingerprints.hpp"
#include "rules/outcome.hpp"

namespace hookfilter::kapp {
namespace {

void skipped_task(const Plan& plan, Outcome& outcome) {
  Fingerprints fingerprints(plan);
  for (const Step& step : plan.steps) {
    const Object& task = step.object();
    const bool is_decided =
        task.annotation(keys::kKappStrategy) || task.annotation(keys::kKappNonce);
    if (!step.is_task() || is_decided) {
      continue;
    }
    outcome.change(
        edits::Rewrite{step.id, set_annotation(keys::kChecksum, digest(fingerprints.of(step)))});
    if (task.is_job() || task.is_pod()) {
      outcome.change(edits::Ask{step.id, &Step::is_rechecked});
      outcome.report(*step.item, {.severity = Severity::note,
                                  .message = "would hold nothing back after it has failed",
                                  .evidence = {"kapp waits only for what has changed."},
                                  .repair = "each deploy runs it until it has succeeded"});
    }
  }
}

void unawaited_task(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (step.is_task() && step.object().traits.custom != nullptr) {
      outcome.report(
          *step.item,
          {.message = "is not waited for",
           .evidence = {fmt::format("kapp waits for a {} only if its own config says how.",
                                    step.object().kind)}});
    }
  }
}

std::vector<Timing> play(const Plan& plan) {
  std::vector<Timing> timings = play_waves(plan);
  for (Timing& timing : timings) {
    timing.needs_kind_at_start = true;
  }
  return timings;
}

Target describe(const TargetOptions& /*options*/) {
  return {.upkeep = Upkeep::reconciles,
          .renewal = Renewal::replaces,
          .sweeps_hooks = true,
          .polls_tasks = true,
          .replaces_on_refusal = true,
          .creates_once = true,
          .ordering = Ordering::edges,
          .play = play,
          .checks = {{"skipped-task", Pass::text, skipped_task, kOnce},
                     {"unawaited-task", Pass::review, unawaited_task}}};
}

}  // namespace

TargetEntry entry() {
  return {.name = "kapp",
          .default_event = Event::sync,
          .describe = describe,
          .refusal = refusal,
          .express = express,
          .appendix = config};
}

}  // namespace hookfilter::kapp
