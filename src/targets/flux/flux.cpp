// For Flux: the annotations that keep an object, create it once, or replace it.

#include "targets/flux/flux.hpp"

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "output/stamp.hpp"
#include "rules/lifetime/operators.hpp"

namespace hookfilter::flux {

namespace {

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Output> outputs;
  for (const Step& step : plan.steps) {
    Stamp stamp(step);
    stamp.flatten(options);
    // An ordinary object may go back to main, and its present Kustomization would then prune it.
    // After main that is safe, since main takes the object over first.
    const bool may_change_owner = !step.item->hook && step.phase != Phase::main &&
                                  (!step.is_postponed || step.object().holds_data());
    // Flux never relabels what it creates once, so only its first owner could prune that.
    if (step.is_kept() || may_change_owner || step.object().is_setup() ||
        step.lifetime == Lifetime::create_once) {
      stamp.set_default(kPruneKey, "disabled");
    }
    if (step.lifetime == Lifetime::create_once) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
    } else if (step.is_merged) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/ssa", "Merge");
    }
    if (step.is_task() || step.is_replaceable) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/force", "enabled");
    }
    Output& output = outputs.emplace_back(stamp.done());
    if (step.object().is_job() && step.lifetime != Lifetime::create_once &&
        (step.is_task() || step.is_replaceable)) {
      if (std::optional<Change> limits = limits_stamp(step.object())) {
        output.changes.push_back(*std::move(limits));
      }
    }
  }
  return outputs;
}

// Such objects have moved for the sake of a task's order alone, so the user should know the price.
void unpruned_objects(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    const bool is_callee =
        step.cause && step.cause->reason == Reason::may_call && step.object().is_user();
    const bool has_followed = step.phase == Phase::post && step.object().is_claim() && step.cause &&
                              !step.cause->item->hook;
    if (!step.item->hook && (is_callee || has_followed)) {
      outcome.report(*step.item, {.severity = Severity::note,
                                  .message = "has left main, so Flux will not prune it",
                                  .fixes = {"Delete it yourself if the chart drops it."}});
    }
  }
}

// Flux deletes all the Kustomizations at once, and all the objects of each.
void stranded_resource(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  for (const Step* step : operated_resources(plan)) {
    if (!step->is_kept()) {
      outcome.report(*step->item,
                     {.message = "can keep its finalizer for ever if you remove the release",
                      .evidence = {"Flux would delete it together with its operator."},
                      .fixes = {fixes::flag("If you will remove it one commit earlier", "--ignore",
                                            "stranded-resource")}});
    }
  }
}

// Kustomizations could run beside main, but a task in one might then start before main has updated
// its ConfigMaps. So they form a single chain, and order is by waves.
Target describe(const TargetOptions& /*options*/) {
  return {.upkeep = Upkeep::reconciles,
          .renewal = Renewal::replaces_jobs,
          .polls_tasks = true,
          .replaces_on_refusal = true,
          .creates_once = true,
          .tries_wave_first = true,
          .checks = {{"task-order", Pass::review, unpruned_objects},
                     {"filled-value", Pass::lifetime, filled_value},
                     {"stranded-resource", Pass::review, stranded_resource}}};
}

}  // namespace

std::optional<Change> limits_stamp(const Object& job) {
  const NodePtr root = parse(job.text).root;
  std::string limits;
  for (const std::string_view key : {"activeDeadlineSeconds", "backoffLimit", "parallelism"}) {
    const std::string_view value = (*root)["spec"][key].string();
    limits.append(value.empty() ? "" : key).append(value);
  }
  if (limits.empty()) {
    return std::nullopt;
  }
  return Change{{"spec", "template", "metadata", "annotations", std::string(keys::kChecksum)},
                digest(limits)};
}

TargetEntry entry() {
  return {.name = "flux",
          .command = "split --layout flux",
          .default_event = Event::sync,
          .describe = describe,
          .express = express};
}

}  // namespace hookfilter::flux
