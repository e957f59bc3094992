// The checks that only Helm has.

#include "rules/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_set>

#include "base/text.hpp"
#include "manifest/stream.hpp"
#include "rules/lifetime/install_only.hpp"
#include "rules/naming/task_names.hpp"
#include "targets/helm/helm.hpp"

namespace hookfilter::helm {
namespace {

/// Adds the way out for an object whose kind is only feared to hold data.
std::vector<std::string> or_describe_kind(std::vector<std::string> ways, const Object& object) {
  if (!object.holds_data()) {
    ways.push_back("If its kind holds no data: --kinds " +
                   shell_word(fmt::format("{{group: {}, kind: {}, holds-data: false}}",
                                          object.group(), object.kind)));
  }
  return ways;
}

/// The hooks of an install or an upgrade that Helm gets as hooks, in input order.
std::vector<const Item*> hooks_for_helm(const Plan& plan) {
  std::unordered_set<const Item*> hooks;
  std::unordered_set<const Item*> made_ordinary;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      if (step.item->role == Role::durable && !step.item->is_made_hook() && deploys(step.event)) {
        (step.is_made_ordinary ? made_ordinary : hooks).insert(step.item);
      }
    }
  }
  std::vector<const Item*> items;
  std::ranges::copy_if(hooks, std::back_inserter(items),
                       [&](const Item* item) { return !made_ordinary.contains(item); });
  std::ranges::sort(items);
  return items;
}

void data_hook(const Plan& plan, Outcome& outcome) {
  for (const Item* item : hooks_for_helm(plan)) {
    const Hook& hook = item->as_hook();
    if (hook.dialect != Dialect::helm || !loses_data_as_hook(*item)) {
      continue;
    }
    const std::string_view moment = hook.policy.on_success        ? "once its event has succeeded"
                                    : hook.lists(Event::upgrade)  ? "at each upgrade"
                                    : hook.lists(Event::rollback) ? "at each rollback"
                                                                  : "";
    // A second install starts anew anyway, but others may have put things in a Namespace.
    const bool is_harmful = !moment.empty() || item->object.is_namespace();
    outcome.report(
        *item,
        {.severity = is_harmful ? Severity::warning : Severity::note,
         .message = "would lose all that it holds",
         .evidence = {fmt::format("It is a hook, so Helm deletes it {}.",
                                  moment.empty() ? "when the chart is installed again" : moment)},
         .fixes = or_describe_kind(
             {"In the chart, make it an ordinary object with helm.sh/resource-policy: keep.",
              fixes::create_beforehand(item->object)},
             item->object)});
  }
}

void unsafe_move(const Plan& plan, Outcome& outcome) {
  for (const Item* item : plan.unmoved) {
    const bool is_hook = item->hook && item->hook->dialect == Dialect::helm;
    outcome.report(*item,
                   {.severity = Severity::error,
                    .message = "would lose all that it holds",
                    .evidence = {"Only a hook can come before or after the ordinary objects.",
                                 "The next `helm upgrade` would delete that hook."},
                    .fixes = or_describe_kind(
                        {is_hook ? fixes::flag("To make it an ordinary object that Helm keeps",
                                               "--move", "main")
                                 : fixes::create_beforehand(item->object)},
                        item->object)});
  }
}

// Helm looks up every ordinary object's kind before it creates anything but the files in crds/.
void crd_among_templates(const Plan& plan, Outcome& outcome) {
  if (plan.event != Event::install) {
    return;
  }
  std::set<const Item*> reported;
  for (const Step& step : plan.steps) {
    if (!step.item->has_definition || step.phase != Phase::main ||
        !outcome.applies_to(*step.item)) {
      continue;
    }
    for (const Use& use : step.item->uses) {
      const Item* crd = plan.inventory->item_of(use.identity);
      if (crd != nullptr && crd->object.is_crd() &&
          !is_in_crds_folder(crd->object.location.source) && reported.insert(crd).second) {
        outcome.report(
            *step.item,
            {.message = "fails a first `helm install`",
             .evidence = {fmt::format("{} is not in the chart's crds/ folder.",
                                      crd->object.label())},
             .fixes = {fmt::format("For the install, but never for an upgrade: --move {}",
                                   shell_word(step.object().kind + "/.*=drop")),
                       "If the CRD is installed already: --ignore " +
                           shell_word(step.object().kind + "/.*=late-crd")}});
      }
    }
  }
}

// Each upgrade that changes an ordinary Job fails, unless the Job then has another name.
void pin_unrenamable_tasks(const Plan& plan, Outcome& outcome) {
  std::vector<const Step*> tasks;
  for (const Step& step : plan.steps) {
    if (step.is_task() && step.phase == Phase::post && deploys(plan.event)) {
      tasks.push_back(&step);
    }
  }
  for (const auto& [task, why] : unrenamable(plan, std::move(tasks), outcome)) {
    outcome.change(
        edits::Pin{task->id, fmt::format("stays a hook, because Helm could not upgrade it as an "
                                         "ordinary Job: that needs a new name each time, and {}",
                                         why)});
  }
}

void durable_by_role(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (step.item->given_role == Role::durable && step.in_hook_phase()) {
      outcome.report(*step.item,
                     {.message = "is not kept",
                      .evidence = {"It has the role durable, but Helm still treats it as a hook."},
                      .fixes = {fixes::flag("To make it an ordinary object", "--move", "main")}});
    }
  }
}

void ordinary_install_tasks(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (step.is_task() && step.is_made_ordinary && !step.is_placed_by_user() &&
        step.item->as_hook().is_install_only()) {
      outcome.report(*step.item,
                     {.message = "runs again at each upgrade that changes it",
                      .evidence = {"It is meant for the install only, but is now an ordinary Job."},
                      .fixes = ways_to_run_once(*step.item)});
    }
  }
}

// The install's plan has made the task ordinary, and so it is at an upgrade too.
void overtaken_upgrade_tasks(const Plan& plan, Outcome& outcome) {
  constexpr Bundle kPostUpgrade{Event::upgrade, Phase::post};
  std::map<ScopeId, const Item*> first_staying;
  for (const Step& step : plan.deferred) {
    if (step.is_task() && step.bundle() == kPostUpgrade &&
        !step.item->as_hook().lists(Event::install)) {
      first_staying.try_emplace(step.item->scope, step.item);
    }
  }
  for (const Step& step : plan.steps) {
    const Item* earlier =
        step.is_task() && step.is_made_ordinary ? first_staying[step.item->scope] : nullptr;
    if (earlier != nullptr && step.item->as_hook().lists(kPostUpgrade) &&
        runs_before(*earlier, *step.item)) {
      outcome.report(*step.item, {.message = "may run before " + earlier->object.label(),
                                  .evidence = {"Helm runs it after that at an upgrade."}});
    }
  }
}

}  // namespace

void add_checks(Target& target) {
  target.checks = {{"unsafe-move", Pass::review, unsafe_move},
                   {"data-hook", Pass::review, data_hook},
                   {"lost-order", Pass::review, overtaken_upgrade_tasks},
                   {"durable-hook", Pass::review, durable_by_role},
                   {"install-only", Pass::review, ordinary_install_tasks},
                   {"late-crd", Pass::review, crd_among_templates},
                   {"idle-claim", Pass::review, checks::unmounted_claim},
                   {"immutable-job", Pass::contents, pin_unrenamable_tasks}};
  target.omits = {checks::carry_durable_hooks, checks::keep_durable_hooks,
                  checks::place_unused_claims, checks::report_durable_hooks,
                  checks::repeated_tasks,      checks::repeated_secrets,
                  checks::spare_watched_tasks};
}

}  // namespace hookfilter::helm
