// The rule about a post task that the workloads need in order to become ready.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/text.hpp"
#include "rules/checks.hpp"
#include "rules/guesses.hpp"
#include "rules/moves.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

constexpr std::string_view kRunsTooLate =
    "but a tool that waits runs it only once the workloads are ready";

/// The tasks that an install, or the first sync, runs only after the workloads are ready.
std::vector<const Step*> tasks_after_workloads(const Plan& plan) {
  std::vector<const Step*> tasks;
  if (!plan.consumer.waits_for_workloads || !deploys(plan.event)) {
    return tasks;
  }
  for (const Step& step : plan.steps) {
    if (!is_open_task(step, plan) || step.phase != Phase::post ||
        step.item->ignores("wait-deadlock")) {
      continue;
    }
    const std::vector<Phase> install = step.item->as_hook().phases(Event::install);
    if (install == std::vector{Phase::post} || (install.empty() && plan.event == Event::sync)) {
      tasks.push_back(&step);
    }
  }
  return tasks;
}

/// Workloads that install without a task are unlikely to need it. And whoever wrote PostSync has
/// most likely seen that work under Argo CD.
bool is_above_guessing(const Step& task, const Plan& plan) {
  return !task.item->as_hook().lists(Event::install) ||
         (plan.consumer.runs_argo_hooks() && task.item->is_argo_hook());
}

}  // namespace

Outcome wait_deadlock(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<const Step*> tasks = tasks_after_workloads(plan);
  if (tasks.empty()) {
    return outcome;
  }
  const Waits waits(plan);
  const Guesses guesses(plan);
  Obstacles obstacles(plan);
  const auto evidence_for = [&](const Step& task) {
    const std::optional<Evidence> evidence = waits.evidence_for(task);
    const bool is_guess = evidence && evidence->strength == Strength::guess;
    return is_guess && is_above_guessing(task, plan) ? std::nullopt : evidence;
  };
  std::map<ReleaseId, const Step*> last_awaited;
  for (const Step* task : tasks) {
    if (evidence_for(*task)) {
      last_awaited[task->item->release] = task;
    }
  }
  for (const Step* task : tasks) {
    const std::optional<Evidence> evidence = evidence_for(*task);
    // No guess is needed about a task that goes along with a later one.
    const std::optional<Guess> guess =
        task <= last_awaited[task->item->release] || is_above_guessing(*task, plan)
            ? std::nullopt
            : guesses.about(*task);
    if (evidence ? holds(task->item->needs, evidence->waiter->item->identity)
                 : !guess || !guess->is_strong) {
      continue;
    }
    std::string message =
        evidence ? fmt::format("must run before {} can start, since {}, {}",
                               evidence->waiter->label(), evidence->clause, kRunsTooLate)
                 : fmt::format("prepares what the workloads need to start (a guess from {}), {}",
                               guess->basis, kRunsTooLate);
    if (const auto obstacle = obstacles.of(*task)) {
      outcome.warn(*task->item, fmt::format("{}; {}", message, *obstacle));
      continue;
    }
    outcome.warn(*task->item, std::move(message), "it now runs with the ordinary objects");
    if (evidence && (evidence->waiter->phase == Phase::main || evidence->waiter->cause)) {
      outcome.change(Edge{task->id, evidence->waiter->id, Until::complete, evidence->strength,
                          Reason::waits, Gate::readiness});
    } else {
      outcome.change(edits::Join{task->id, Phase::main});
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
  const Guesses guesses(plan);
  for (const Step* task : tasks) {
    if (const auto guess = guesses.about(*task);
        guess && !reported.contains(task->item) && !is_above_guessing(*task, plan)) {
      outcome.warn(*task->item,
                   fmt::format("may prepare what the workloads need (a guess from {}), {}",
                               guess->basis, kRunsTooLate));
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
