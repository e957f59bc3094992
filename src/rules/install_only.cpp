// The rule about hooks that must not see a second event.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "plan/index.hpp"
#include "plan/under_helm.hpp"
#include "plan/uses.hpp"
#include "plan/words.hpp"
#include "rules/checks.hpp"
#include "rules/durable.hpp"
#include "rules/recreation.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kRunsAgain =
    "is meant for the install only, but a later sync runs it again";

bool is_for_install_only(const Step& step) {
  const Item& item = *step.item;
  return item.hook && item.hook->is_install_only() && step.lifetime != Lifetime::release &&
         !item.ignores("install-only");
}

/// Whether the consumer either leaves an existing Secret alone, or is sure to delete an absent one.
bool keeps_install_secrets(const Behaviour& consumer) {
  return consumer.creates_once || consumer.upkeep == Upkeep::prunes_install;
}

void report_absent_secrets(const Plan& plan, Outcome& outcome) {
  const std::vector<const Step*> users = workloads_using(plan);
  const StepIndex index(plan);
  for (const Omission& omission : plan.omitted) {
    const Item& item = *omission.item;
    if (omission.by_user() || !is_install_only_secret(item) ||
        index.first(item.identity) != nullptr) {
      continue;
    }
    const Step* user = users[item.identity];
    if (user == nullptr) {
      outcome.warn(item, "is created at install only, so a pruning tool would now delete it");
      continue;
    }
    outcome.report(Severity::error, item,
                   fmt::format("is created at install only, and {0} uses it: left out it may be "
                               "pruned, and kept it may get a new random value; choose with "
                               "--move '{1}=drop' or --move '{1}=pre'",
                               user->label(), item.object.label()));
  }
}

void report_ordinary_tasks(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (step.is_task() && under_helm::becomes_ordinary(step, plan.consumer) &&
        !step.is_placed_by_user() && step.item->as_hook().is_install_only()) {
      outcome.warn(*step.item,
                   "is meant for the install only, but as an ordinary object it runs again at each "
                   "upgrade that changes it");
    }
  }
}

/// For each release, a hook that Argo CD empties at each sync, and that a task has to fill again.
std::map<ReleaseId, const Step*> refilled_hooks(const Plan& plan) {
  std::map<ReleaseId, const Step*> hooks;
  const Recreation recreation(*plan.inventory);
  for (const Step& step : plan.steps) {
    if (step.item->role == Role::durable && !step.is_lasting() &&
        recreation.is_filled_in(*step.item)) {
      hooks.try_emplace(step.item->release, &step);
    }
  }
  return hooks;
}

bool has_command(const Item& task) {
  return std::ranges::any_of(task.object.spec.containers,
                             [](const Container& one) { return !one.command_line.empty(); });
}

/// The images and commands of a task's main containers, as one text.
std::string work_of(const Item& task) {
  std::string work;
  for (const Container& container : task.object.spec.containers) {
    if (!container.is_init) {
      work += fmt::format("{}\n{}\n", container.image, container.command_line);
    }
  }
  return work;
}

std::set<std::string> work_of_upgrades(const Inventory& inventory) {
  std::set<std::string> work;
  for (const Item& item : inventory.items) {
    if (item.is_task() && item.as_hook().lists(Event::upgrade) && has_command(item)) {
      work.insert(work_of(item));
    }
  }
  return work;
}

/// Whether it only checks something, or does what another task does at every upgrade anyway.
bool is_safe_to_repeat(const Item& task, const std::set<std::string>& upgrade_work) {
  return has_term(task.object.given_name(), {"*check", "verify", "wait", "probe", "smoke"}) ||
         upgrade_work.contains(work_of(task));
}

}  // namespace

Outcome keep_install_secrets(const Plan& plan) {
  Outcome outcome(plan);
  if (keeps_install_secrets(plan.consumer)) {
    carry_over(plan, outcome, [](const Item& item) {
      return is_install_only_secret(item) && !item.ignores("install-only");
    });
  }
  return outcome;
}

// An upgrade would delete the Job, and the next Pod of the workload would then wait in vain.
Outcome keep_watched_tasks(const Plan& plan) {
  Outcome outcome(plan);
  if (!follows_install(plan.event) || plan.consumer.upkeep != Upkeep::prunes_install) {
    return outcome;
  }
  const std::unordered_set<const Item*> watched = watched_install_tasks(*plan.inventory);
  std::map<Identity, Phase> needed;
  UseWalk walk(*plan.inventory);
  for (const Omission& omission : plan.omitted) {
    const Item& task = *omission.item;
    if (!watched.contains(&task) || omission.by_user()) {
      continue;
    }
    const Phase phase = task.as_hook().phases(Event::install).front();
    outcome.add(step_for(task, plan.event, phase));
    for (const Use& use : walk.next(task)) {
      Phase& first = needed.try_emplace(use.identity, phase).first->second;
      first = std::min(first, phase);
    }
    outcome.warn(
        task,
        "is for the install only, so an upgrade would delete it, and a workload waits to see it",
        "it stays, and runs again only if it changes");
  }
  for (const Omission& omission : plan.omitted) {
    const Item& item = *omission.item;
    if (item.role == Role::support && item.as_hook().lists(Event::install) && !omission.by_user() &&
        needed.contains(item.identity)) {
      outcome.add(step_for(item, plan.event, needed.at(item.identity)));
    }
  }
  return outcome;
}

// Argo CD has no way to create an object once, but it leaves an unchanged ordinary Job alone.
Outcome run_once(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  if (!consumer.runs_argo_hooks() || !deploys(plan.event)) {
    return outcome;
  }
  const std::map<ReleaseId, const Step*> refilled = refilled_hooks(plan);
  for (const Step& task : plan.steps) {
    if (!task.is_task() || !is_for_install_only(task) ||
        (task.is_placed_by_user() && !consumer.runs_tasks_once)) {
      continue;
    }
    const Item& item = *task.item;
    if (const auto hook = refilled.find(item.release); hook != refilled.end()) {
      outcome.warn(item, fmt::format("{}; it stays a hook, because each sync creates {} anew",
                                     kRunsAgain, hook->second->label()));
    } else if (item.as_hook().lists(Event::remove)) {
      outcome.warn(item,
                   fmt::format("{}; it stays a hook, because it runs at a delete too", kRunsAgain));
    } else if (consumer.runs_tasks_once) {
      outcome.change(edits::SetLifetime{task.id, Lifetime::create_once});
      outcome.warn(item, std::string(kRunsAgain),
                   "it is an ordinary object, which runs again only if it changes");
    } else {
      outcome.warn(item, fmt::format("{}; with --run-once it does only if it changes", kRunsAgain));
    }
  }
  return outcome;
}

Outcome install_only(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  if (!deploys(plan.event)) {
    return outcome;
  }
  if (consumer.runs_helm_hooks()) {
    report_ordinary_tasks(plan, outcome);
    return outcome;
  }
  if (follows_install(plan.event) && !keeps_install_secrets(consumer)) {
    report_absent_secrets(plan, outcome);
  }
  const auto upgrade_work =
      plan.is_reapplied() ? work_of_upgrades(*plan.inventory) : std::set<std::string>();
  for (const Step& step : plan.steps) {
    const Item& item = *step.item;
    if (!is_for_install_only(step) || (item.is_task() && consumer.runs_argo_hooks())) {
      continue;
    }
    const bool runs_again = item.is_task() && plan.is_reapplied();
    const bool is_rotated =
        is_install_only_secret(item) && (plan.is_reapplied() || follows_install(plan.event));
    const bool is_created_once =
        consumer.creates_once && (runs_again || item.role == Role::durable);
    if (is_created_once) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::create_once});
    }
    if ((runs_again || is_rotated) && consumer.upkeep != Upkeep::none &&
        !step.is_placed_by_user()) {
      outcome.warn(item,
                   runs_again ? std::string(kRunsAgain)
                              : "is meant for the install only, but is applied again, which "
                                "rotates it if its value is random",
                   is_created_once ? "it is created once" : "");
      outcome.mark_mild_if(runs_again && is_safe_to_repeat(item, upgrade_work));
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
