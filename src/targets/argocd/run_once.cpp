// Argo CD has no way to create an object once, but it leaves an unchanged ordinary Job alone.

#include <fmt/format.h>

#include <map>

#include "manifest/emit.hpp"
#include "rules/lifetime/install_only.hpp"
#include "rules/lifetime/recreation.hpp"
#include "rules/naming/task_names.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

/// For each release, a hook that Argo CD empties at each sync, and that a task has to fill again.
std::map<ScopeId, const Step*> refilled_hooks(const Plan& plan) {
  std::map<ScopeId, const Step*> hooks;
  const Recreation recreation(*plan.inventory);
  for (const Step& step : plan.steps) {
    if (step.item->role == Role::durable && !step.is_lasting() &&
        recreation.is_filled_in(*step.item)) {
      hooks.try_emplace(step.item->scope, &step);
    }
  }
  return hooks;
}

void run_once(const TargetOptions& options, const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  const std::map<ScopeId, const Step*> refilled = refilled_hooks(plan);
  const std::unordered_set<const Item*> safe = safe_to_repeat(plan);
  std::vector<const Step*> made_ordinary;
  for (const Step& task : plan.steps) {
    if (!task.is_task() || !is_for_install_only(task)) {
      continue;
    }
    const Item& item = *task.item;
    const DeletePolicy policy = item.as_hook().policy;
    Finding finding = repeated_task(safe.contains(&item));
    if (const auto hook = refilled.find(item.scope); hook != refilled.end()) {
      finding.evidence.push_back(fmt::format("It stays a hook, because each sync creates {} anew.",
                                             hook->second->label()));
    } else if (item.as_hook().lists(Event::remove)) {
      finding.evidence.emplace_back("It stays a hook, because it runs at a delete too.");
    } else if (options.runs_tasks_once.value_or(!finding.is_mild) ||
               (!policy.before_creation && !policy.on_success)) {
      // Unfiltered, a task that nothing deletes does not run at each sync either.
      outcome.change(edits::SetLifetime{task.id, Lifetime::create_once});
      made_ordinary.push_back(&task);
      finding.repair = "it is an ordinary object, which runs again only if it changes";
    } else {
      finding.fixes = {"To run it again only if it changes: --run-once"};
    }
    if (finding.repair.empty()) {
      finding.severity = finding.is_mild ? Severity::note : Severity::warning;
      finding.fixes.push_back(fixes::flag("If it is safe to repeat", "--ignore", "install-only"));
    }
    if (!task.is_placed_by_user()) {
      outcome.report(item, std::move(finding));
    }
  }
  for (const auto& [task, obstacle] : unrenamable(plan, std::move(made_ordinary), outcome)) {
    if (task->object().is_job() && options.argocd_version >= kForcesSince) {
      outcome.change(edits::Ask{task->id, &Step::is_replaceable});
    }
  }
}

/// Argo CD waits for the last wave of a sync only if that has a hook.
const Step* unawaited_task(const Plan& plan) {
  const std::vector<Moment> moments = moments_of(plan);
  std::map<Moment, std::vector<const Step*>> waves;
  for (std::size_t i = 0; i < moments.size(); ++i) {
    if (is_synced(plan.steps[i])) {
      waves[moments[i]].push_back(&plan.steps[i]);
    }
  }
  const Step* task = nullptr;
  for (const Step* step : waves.empty() ? std::vector<const Step*>() : waves.rbegin()->second) {
    if (is_hook(*step)) {
      return nullptr;
    }
    task = step->is_task() ? step : task;
  }
  return task;
}

}  // namespace

void add_run_once_checks(const TargetOptions& options, Target& target) {
  target.checks.push_back({"install-only", Pass::lifetime, std::bind_front(run_once, options)});
}

std::string closing_hook(const Plan& plan) {
  const Step* task = unawaited_task(plan);
  if (task == nullptr) {
    return "";
  }
  yaml::Fields metadata{{"name", yaml::word(task->name() + "-awaited")}};
  if (const auto ns = task->object().namespace_or(plan.given_namespace); !ns.empty()) {
    metadata.emplace_back("namespace", yaml::word(ns));
  }
  metadata.emplace_back("annotations",
                        yaml::mapping({{std::string(keys::kAwaits), yaml::string(task->label())},
                                       {std::string(keys::kArgoHook), yaml::string("PostSync")},
                                       {std::string(keys::kArgoPolicy),
                                        yaml::string("BeforeHookCreation,HookSucceeded")}}));
  return emit(*yaml::mapping({{"apiVersion", yaml::word("v1")},
                              {"kind", yaml::word("ConfigMap")},
                              {"metadata", yaml::mapping(metadata)}}));
}

bool is_closing_hook(const Object& object) {
  return object.is_config_map() && object.annotation(keys::kAwaits);
}

}  // namespace hookfilter::argocd
