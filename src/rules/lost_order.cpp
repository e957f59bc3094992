// The rule that compares the finished plan with Helm's order.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "plan/under_argo.hpp"
#include "rules/checks.hpp"
#include "rules/helm_runs.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

using Tasks = std::span<const Step* const>;

/// Whether the plan lists `a` before `b`.
bool is_listed_before(const Step* a, const Step* b) {
  return a->event == b->event ? a < b : a->phase < b->phase;
}

/// Whether `first` completes before `then` starts, even with no edge between them.
bool is_ahead(const Step& first, const Step& then, const Behaviour& consumer) {
  if (first.event != then.event || first.wave != then.wave) {
    return std::pair(first.phase, first.wave) < std::pair(then.phase, then.wave);
  }
  return consumer.ordering == Ordering::sequence && &first < &then;
}

/// For each of `tasks`, how many from the front of that list are sure to complete before it starts.
std::unordered_map<const Step*, std::size_t> count_completed(Tasks tasks, const Plan& plan) {
  std::vector<const Step*> listed(tasks.begin(), tasks.end());
  std::ranges::sort(listed, is_listed_before);
  std::unordered_map<const Step*, std::size_t> counts;
  std::unordered_map<const Item*, std::size_t> passed_on;
  std::size_t ahead = 0;
  // No task comes before itself, which ends both inner loops.
  for (const Step* task : listed) {
    while (is_ahead(*tasks[ahead], *task, plan.consumer)) {
      ++ahead;
    }
    std::size_t count = ahead;
    for (const Item* earlier : task->after) {
      count = std::max(count, passed_on[earlier]);
    }
    while (is_ahead(*tasks[count], *task, plan.consumer) ||
           (tasks[count] != task && holds(task->after, tasks[count]->item))) {
      ++count;
    }
    counts[task] = passed_on[task->item] = count;
  }
  return counts;
}

/// The stretches of `tasks` in which the plan does not keep Helm's order. A stretch ends where
/// every task so far is sure to complete before any later one starts.
std::vector<Tasks> tangles_in(Tasks tasks, const Plan& plan) {
  const auto completed = count_completed(tasks, plan);
  std::vector<Tasks> tangles;
  std::size_t end = tasks.size();
  std::size_t least = tasks.size();
  for (std::size_t begin = tasks.size(); begin-- > 0;) {
    least = std::min(least, completed.at(tasks[begin]));
    if (least == begin) {
      if (end - begin > 1) {
        tangles.push_back(tasks.subspan(begin, end - begin));
      }
      end = begin;
    }
  }
  std::ranges::reverse(tangles);
  return tangles;
}

/// Whether the chart gives Argo CD these tasks in one sync wave, and so asks for no order.
bool is_authors_race(Tasks tangle, const Behaviour& consumer) {
  const auto wave = under_argo::authors_wave(*tangle.front(), consumer);
  return wave && std::ranges::all_of(tangle, [&](const Step* task) {
           return task->item->is_argo_hook() && under_argo::authors_wave(*task, consumer) == wave;
         });
}

std::string labels_before_last(Tasks tasks) {
  std::vector<std::string> labels;
  for (const Step* task : tasks.first(tasks.size() - 1)) {
    labels.push_back(task->object().label());
  }
  return join(labels, ", then ");
}

std::string describe(Tasks tangle, Event event, const Plan& plan) {
  const bool is_race = std::ranges::all_of(tangle, [&](const Step* task) {
    return task->phase == tangle.front()->phase && task->wave == tangle.front()->wave &&
           task->after.empty();
  });
  const bool needs_event = event == Event::upgrade && plan.event != event;
  return fmt::format("runs after {} under Helm{}, but here {}", labels_before_last(tangle),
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
      if ((known == nullptr || !std::ranges::all_of(tangle, is_known)) &&
          !is_authors_race(tangle, plan.consumer)) {
        outcome.warn(*tangle.back()->item, describe(tangle, run.event, plan));
      }
      for (const Step* task : run.event == Event::install ? tangle : Tasks()) {
        reported_with[task] = tangle.back();
      }
    }
  }
  return outcome;
}

Outcome lost_delete_order(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_argo_hooks()) {
    return outcome;
  }
  for (const std::span<const Step> bundle : bundles_of(plan.deferred)) {
    std::map<ReleaseId, std::vector<const Step*>> tasks;
    for (const Step& step : bundle) {
      if (step.is_task() && step.item->as_hook().dialect == Dialect::helm &&
          !holds(plan.consumer.ignores, step.bundle())) {
        tasks[step.item->release].push_back(&step);
      }
    }
    for (const auto& [release, run] : tasks) {
      if (run.size() > 1) {
        outcome.warn(
            *run.back()->item,
            fmt::format("runs after {} under Helm, but Argo CD starts all {} hooks at once",
                        labels_before_last(run), name_of(bundle.front().bundle())));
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
