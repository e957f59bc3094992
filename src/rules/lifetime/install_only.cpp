// The rule about hooks that must not see a second event.

#include "rules/lifetime/install_only.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "model/uses.hpp"
#include "model/words.hpp"
#include "plan/index.hpp"
#include "rules/checks.hpp"
#include "rules/lifetime/durable.hpp"

namespace hookfilter {
namespace {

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

bool only_checks(std::string_view name) {
  return has_term(name, {"*check", "verify", "wait", "probe", "smoke"}) &&
         !has_term(name, {"and", "create", "generate", "init", "install", "seed", "setup"});
}

}  // namespace

std::unordered_set<const Item*> safe_to_repeat(const Plan& plan) {
  const std::set<std::string> upgrade_work = work_of_upgrades(*plan.inventory);
  std::unordered_set<const Item*> tasks;
  for (const Step& step : plan.steps) {
    if (step.is_task() &&
        (only_checks(step.object().given_name()) || upgrade_work.contains(work_of(*step.item)))) {
      tasks.insert(step.item);
    }
  }
  return tasks;
}

bool is_for_install_only(const Step& step) {
  return step.item->hook && step.item->hook->is_install_only() &&
         step.lifetime != Lifetime::release;
}

std::unordered_set<const Item*> watched_install_tasks(const Inventory& inventory) {
  std::unordered_set<const Item*> tasks;
  for (const Item& item : inventory.items) {
    for (const Wait& wait : item.waits) {
      if (!item.hook && !item.object.runs_to_completion() && wait.job->is_task() &&
          wait.job->as_hook().is_install_only() && !holds(wait.job->ignored, "install-only")) {
        tasks.insert(wait.job);
      }
    }
  }
  return tasks;
}

namespace checks {
namespace {

/// Whether the target either leaves an existing Secret alone, or is sure to delete an absent one.
bool keeps_install_secrets(const Target& target) {
  return target.creates_once || target.upkeep == Upkeep::prunes_install;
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

}  // namespace

void keep_install_secrets(const Plan& plan, Outcome& outcome) {
  if (keeps_install_secrets(plan.target)) {
    carry_over(plan, outcome, is_install_only_secret);
  }
}

// An upgrade would delete the Job, and the next Pod of the workload would then wait in vain.
void keep_watched_tasks(const Plan& plan, Outcome& outcome) {
  if (!follows_install(plan.event) || plan.target.upkeep != Upkeep::prunes_install) {
    return;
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
    outcome.change(step_for(task, plan.event, phase));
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
      outcome.change(step_for(item, plan.event, needed.at(item.identity)));
    }
  }
}

void repeated_tasks(const Plan& plan, Outcome& outcome) {
  if (!plan.is_reapplied()) {
    return;
  }
  const std::unordered_set<const Item*> safe = safe_to_repeat(plan);
  for (const Step& step : plan.steps) {
    if (!step.is_task() || !is_for_install_only(step)) {
      continue;
    }
    if (plan.target.creates_once) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::create_once});
    }
    if (plan.target.upkeep != Upkeep::none && !step.is_placed_by_user()) {
      outcome.warn(*step.item, std::string(kRunsAgain),
                   plan.target.creates_once ? "it is created once" : "");
      outcome.mark_mild_if(safe.contains(step.item));
    }
  }
}

void repeated_secrets(const Plan& plan, Outcome& outcome) {
  const Target& target = plan.target;
  if (follows_install(plan.event) && !keeps_install_secrets(target)) {
    report_absent_secrets(plan, outcome);
  }
  for (const Step& step : plan.steps) {
    if (!deploys(plan.event) || step.item->role != Role::durable || !is_for_install_only(step)) {
      continue;
    }
    if (target.creates_once) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::create_once});
    }
    if (is_install_only_secret(*step.item) &&
        (plan.is_reapplied() || follows_install(plan.event)) && target.upkeep != Upkeep::none &&
        !step.is_placed_by_user()) {
      outcome.warn(*step.item,
                   "is meant for the install only, but is applied again, which rotates it if its "
                   "value is random",
                   target.creates_once ? "it is created once" : "");
    }
  }
}

}  // namespace checks
}  // namespace hookfilter
