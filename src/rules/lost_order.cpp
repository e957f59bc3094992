// The rule that compares the finished plan with Helm's order.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "rules/checks.hpp"
#include "rules/helm_runs.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

using Tasks = std::span<const Step* const>;

/// Whether `first` is sure to complete before `then` starts.
bool precedes(const Step& first, const Step& then, const Plan& plan) {
  if (first.event != then.event || first.wave != then.wave) {
    return std::pair(first.phase, first.wave) < std::pair(then.phase, then.wave);
  }
  return plan.consumer.ordering == Ordering::sequence ? &first < &then
                                                      : holds(then.after, first.item);
}

/// Whether the plan lists `a` before `b`.
bool is_listed_before(const Step* a, const Step* b) {
  return a->event == b->event ? a < b : a->phase < b->phase;
}

/// Cuts `tasks` wherever the plan keeps all that Helm runs earlier before all that it runs later,
/// and returns the pieces that hold more than one task.
std::vector<Tasks> tangles_in(Tasks tasks, const Plan& plan) {
  std::vector<const Step*> first_from(tasks.begin(), tasks.end());
  for (std::size_t i = tasks.size(); i-- > 1;) {
    first_from[i - 1] = std::min(first_from[i - 1], first_from[i], is_listed_before);
  }
  std::vector<Tasks> tangles;
  std::size_t begin = 0;
  const Step* last = nullptr;
  for (std::size_t end = 1; end <= tasks.size(); ++end) {
    last = last == nullptr ? tasks[end - 1] : std::max(last, tasks[end - 1], is_listed_before);
    if (end == tasks.size() || precedes(*last, *first_from[end], plan)) {
      if (end - begin > 1) {
        tangles.push_back(tasks.subspan(begin, end - begin));
      }
      begin = end;
    }
  }
  return tangles;
}

std::string describe(Tasks tangle, Event event, const Plan& plan) {
  std::vector<std::string> earlier;
  for (const Step* task : tangle.first(tangle.size() - 1)) {
    earlier.push_back(task->object().label());
  }
  const bool is_race = std::ranges::all_of(tangle, [&](const Step* task) {
    return task->phase == tangle.front()->phase && task->wave == tangle.front()->wave &&
           task->after.empty();
  });
  const bool needs_event = event == Event::upgrade && plan.event != event;
  return fmt::format("runs after {} under Helm{}, but here {}", join(earlier, ", then "),
                     needs_event ? " at an upgrade" : "",
                     is_race ? "they may run at the same time" : "that order is not kept");
}

}  // namespace

Outcome lost_order(const Plan& plan) {
  Outcome outcome(plan);
  // For each task, the last one of the install's tangle that it is in.
  std::unordered_map<const Step*, const Step*> reported_with;
  for (const HelmRun& run : helm_runs(plan)) {
    std::vector<const Step*> tasks;
    for (const Turn& turn : run.turns) {
      if (turn.step->is_task()) {
        tasks.push_back(turn.step);
      }
    }
    for (const Tasks tangle : tangles_in(tasks, plan)) {
      const Step* known = reported_with[tangle.front()];
      const auto is_known = [&](const Step* task) { return reported_with[task] == known; };
      if (known == nullptr || !std::ranges::all_of(tangle, is_known)) {
        outcome.warn(*tangle.back()->item, describe(tangle, run.event, plan));
      }
      for (const Step* task : run.event == Event::install ? tangle : Tasks()) {
        reported_with[task] = tangle.back();
      }
    }
  }
  return outcome;
}

Outcome lost_callee(const Plan& plan) {
  Outcome outcome(plan);
  const auto has_left_post = [](const Step& step) {
    return step.is_task() && step.home == Phase::post && step.phase != Phase::post;
  };
  if (!plan.consumer.runs_argo_hooks() || std::ranges::none_of(plan.steps, has_left_post)) {
    return outcome;
  }
  const Waits waits(plan);
  std::map<ReleaseId, const Step*> last_callees;
  for (const Step& step : plan.steps) {
    if (step.phase == Phase::main && !step.is_task() && step.object().may_be_called() &&
        waits.awaited_by(step).empty()) {
      last_callees[step.item->release] = &step;
    }
  }
  for (const Step& task : plan.steps) {
    const Step* callee = has_left_post(task) ? last_callees[task.item->release] : nullptr;
    if (callee != nullptr && callee->wave > task.wave) {
      outcome.warn(
          *task.item,
          fmt::format("runs after {} under Helm, but the chart's sync waves put that after a "
                      "workload which waits for the task; the sync hangs if the task calls it",
                      callee->label()));
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
