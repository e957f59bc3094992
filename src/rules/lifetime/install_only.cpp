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

Finding repeated_task(bool looks_safe) {
  Finding finding{.message = "would run again at a later sync",
                  .evidence = {"It is meant for the install only."},
                  .is_mild = looks_safe};
  if (looks_safe) {
    finding.evidence.emplace_back("It looks safe to repeat, going by its name or its command.");
  }
  return finding;
}

std::vector<std::string> ways_to_run_once(const Item& task) {
  std::vector ways{fixes::flag("If it is safe to repeat", "--ignore", "install-only")};
  if (!task.is_awaited) {
    ways.push_back(fixes::flag("If it is not, add this once it has run", "--move", "drop"));
  }
  return ways;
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
  const std::vector ways_out{fixes::flag("If nothing prunes it", "--move", "drop"),
                             fixes::flag("If its value is fixed", "--move", "pre")};
  for (const Omission& omission : plan.omitted) {
    const Item& item = *omission.item;
    if (omission.by_user() || !is_install_only_secret(item) ||
        index.first(item.identity) != nullptr) {
      continue;
    }
    const Step* user = users[item.identity];
    if (user == nullptr) {
      outcome.report(item, {.message = "would be pruned",
                            .evidence = {"It is created at install only."},
                            .fixes = ways_out});
      continue;
    }
    outcome.report(
        item,
        {.severity = Severity::error,
         .message = "could lose its value",
         .evidence = {fmt::format("It is created at install only, and {} uses it.", user->label()),
                      "Left out it may be pruned, and kept it may get a new random value."},
         .fixes = ways_out});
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
    outcome.report(task,
                   {.message = "would be deleted by an upgrade",
                    .evidence = {"It is for the install only, and a workload waits to see it."},
                    .repair = "it stays, and runs again only if it changes"});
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
      Finding finding = repeated_task(safe.contains(step.item));
      if (plan.target.creates_once) {
        finding.repair = "it is created once";
      } else if (finding.is_mild) {
        finding.severity = Severity::note;
      } else {
        finding.fixes = ways_to_run_once(*step.item);
      }
      outcome.report(*step.item, std::move(finding));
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
    const bool is_applied_again = plan.is_reapplied() || follows_install(plan.event);
    if (may_rotate(*step.item) && is_applied_again && target.upkeep != Upkeep::none &&
        !step.is_placed_by_user() && !plan.keeps_generated) {
      Finding finding{.message = "may get a new value",
                      .evidence = {"It is meant for the install only, but is applied again.",
                                   "If its value is random, each render rotates it."}};
      if (target.creates_once) {
        finding.repair = "it is created once";
      } else {
        finding.fixes = {"Give hookfilter the chart and -o, and it keeps the first value.",
                         fixes::flag("If its value is fixed", "--move", "pre")};
      }
      outcome.report(*step.item, std::move(finding));
    }
  }
}

}  // namespace checks
}  // namespace hookfilter
