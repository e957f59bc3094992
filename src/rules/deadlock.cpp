// Rules that run a task with main because it could never run, or never finish, in its own phase.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "plan/under_argo.hpp"
#include "rules/checks.hpp"
#include "rules/moves.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kRunsTooLate =
    "but a consumer that waits runs it only once the workloads are ready";

/// Whether it is a task whose phase nobody has decided on.
bool is_open_task(const Step& step, const Plan& plan) {
  return step.is_task() && !under_argo::runs_as_own_hook(step, plan.consumer) &&
         (!step.is_fixed() || step.placement == Placement::author);
}

/// The tasks that an install runs only after the workloads are ready.
std::vector<const Step*> tasks_after_workloads(const Plan& plan) {
  std::vector<const Step*> tasks;
  if (!plan.consumer.waits_for_workloads || !deploys(plan.event)) {
    return tasks;
  }
  for (const Step& step : plan.steps) {
    if (is_open_task(step, plan) && step.phase == Phase::post &&
        step.item->as_hook().phases(Event::install) == std::vector{Phase::post}) {
      tasks.push_back(&step);
    }
  }
  return tasks;
}

}  // namespace

Outcome wait_deadlock(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<const Step*> tasks = tasks_after_workloads(plan);
  if (tasks.empty()) {
    return outcome;
  }
  const Waits waits(plan);
  Obstacles obstacles(plan);
  for (const Step* task : tasks) {
    const Step* waiter = waits.waiter_for(*task);
    const bool is_guessed = waits.looks_needed(*task) &&
                            (waits.is_first_post_task(*task) || command_migrates(task->object()));
    if (waiter == nullptr && !is_guessed) {
      continue;
    }
    std::string message =
        waiter != nullptr
            ? fmt::format("must run before {} can start, {}", waiter->label(), kRunsTooLate)
            : fmt::format("prepares what the workloads need to start, going by its name, {}",
                          kRunsTooLate);
    if (const auto obstacle = obstacles.of(*task)) {
      outcome.warn(*task->item, fmt::format("{}; {}", message, *obstacle));
      continue;
    }
    outcome.warn(*task->item, std::move(message), "it runs with main");
    if (waiter != nullptr && waiter->phase == Phase::main) {
      outcome.change(Edge{task->id, waiter->id, Until::complete, Strength::seen, Reason::waits,
                          Gate::readiness});
    } else {
      outcome.change(edits::JoinMain{task->id});
    }
  }
  return outcome;
}

Outcome possible_deadlock(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<const Step*> tasks = tasks_after_workloads(plan);
  if (tasks.empty()) {
    return outcome;
  }
  std::unordered_set<const Item*> reported;
  for (const Finding& finding : plan.findings) {
    if (finding.rule == "wait-deadlock") {
      reported.insert(finding.item);
    }
  }
  const Waits waits(plan);
  for (const Step* task : tasks) {
    if (waits.looks_needed(*task) && !reported.contains(task->item)) {
      outcome.warn(*task->item,
                   fmt::format("may prepare what the workloads need, {}", kRunsTooLate));
    }
  }
  return outcome;
}

Outcome sync_phase(const Plan& plan) {
  Outcome outcome(plan);
  if (plan.event != Event::sync) {
    return outcome;
  }
  const StepIndex index(plan);
  NeedSearch ordinary(*plan.inventory, [&](Use use) {
    const Step* needed = index.first(use.identity);
    return needed != nullptr && !needed->item->hook && needed->phase >= Phase::main;
  });
  for (const Step& step : plan.steps) {
    if (!is_open_task(step, plan) || step.is_fixed()) {
      continue;
    }
    const std::vector<Phase> install = step.item->as_hook().phases(Event::install);
    const std::vector<Phase> upgrade = step.item->as_hook().phases(Event::upgrade);
    std::string why;
    if (!install.empty() && !upgrade.empty() && install != upgrade) {
      why = "has one phase at install and another at upgrade";
    } else if (install.empty() && step.phase == Phase::pre) {
      if (const std::vector<Identity> needs = ordinary.among_needs_of(*step.item); !needs.empty()) {
        why = fmt::format("runs before upgrades only and needs {}, which the first sync lacks",
                          index.first(needs.front())->label());
      }
    }
    if (!why.empty()) {
      outcome.warn(*step.item, why +
                                   ", so it runs with main; --event install, then --event upgrade, "
                                   "gives Helm's exact order");
      if (step.phase != Phase::main) {
        outcome.change(edits::JoinMain{step.id});
      }
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
