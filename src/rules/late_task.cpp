// The rule about a task that waits for another which comes later.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "rules/checks.hpp"
#include "rules/moves.hpp"

namespace hookfilter::checks {
namespace {

/// Ordinary workloads are the business of wait-deadlock.
bool is_waiting_hook(const Step& step) {
  return step.item->hook && !step.item->was_filtered() && step.object().is_active() &&
         (!step.item->waits.empty() || !step.item->calls.empty());
}

class WaitChains {
 public:
  explicit WaitChains(const Plan& plan)
      : plan_(plan), outcome_(plan), index_(plan), obstacles_(plan), is_followed_(plan.ids) {
    for (const Step& step : plan.steps) {
      for (const Wait& wait : step.item->waits) {
        awaited_.insert(step.is_task() ? wait.job : nullptr);
      }
    }
  }

  /// Gives `root` all that it waits for, at any depth. Roots must come in the plan's order.
  void follow(const Step& root) {
    for (std::vector<const Step*> open{&root}; !open.empty();) {
      const Step& waiter = *open.back();
      open.pop_back();
      if (is_followed_[waiter.id] || waiter.item->ignores("late-task")) {
        continue;
      }
      is_followed_[waiter.id] = true;
      for (const Wait& wait : waiter.item->waits) {
        const Step* job = index_.serving(root.phase, wait.job->identity);
        if (job != nullptr && link(*job, waiter, root, wait.place)) {
          open.push_back(job);
        }
      }
      follow_calls(waiter);
    }
  }

  Outcome take() { return std::move(outcome_); }

 private:
  void add_edge(const Step& job, const Step& waiter, bool is_late) {
    // A task polls for the other, so the two may share a wave. In main they have to, since an
    // earlier wave would lack the workloads.
    const bool completes = plan_.consumer.orders_within_wave() || is_late;
    outcome_.change(Edge{job.id, waiter.id, completes ? Until::complete : Until::applied,
                         Strength::seen, Reason::waits,
                         waiter.is_task() ? Gate::start : Gate::readiness});
  }

  /// Returns whether `job` moves.
  bool link(const Step& job, const Step& waiter, const Step& root, const std::string& place) {
    if (&job == &root) {
      outcome_.warn(*root.item,
                    fmt::format("is waited for by {}, which it waits for itself: {} names it",
                                waiter.label(), place));
      return false;
    }
    if (job.wave <= root.wave) {
      if (job.is_task() && job.phase != Phase::pre) {
        add_edge(job, waiter, false);
      }
      return false;
    }
    // An upgrade finds the Job that an earlier event has left.
    const bool leaves_pre = root.phase == Phase::pre && job.phase != Phase::pre;
    if (leaves_pre && !plan_.may_install()) {
      return false;
    }
    std::string message =
        fmt::format("waits for {}, which comes later: {} names it", job.label(), place);
    if (!can_come_first(plan_, job, root) || (root.phase == Phase::main && obstacles_.of(job)) ||
        (leaves_pre && plan_.consumer.runs_helm_hooks())) {
      outcome_.warn(*waiter.item, std::move(message));
      return false;
    }
    outcome_.warn(
        *waiter.item, std::move(message),
        root.in_hook_phase() ? "that now comes first" : "that runs with the ordinary objects too");
    add_edge(job, waiter, root.in_hook_phase());
    return true;
  }

  /// A task cannot call a workload before the tasks have run that this one waits for.
  void follow_calls(const Step& task) {
    if (!task.is_task() || task.phase == Phase::pre || awaited_.contains(task.item)) {
      return;
    }
    for (const Call& call : task.item->calls) {
      if (!call.is_real() || call.service->backends.empty() ||
          call.service->backends.front()->waits_for(*task.item)) {
        continue;
      }
      for (const Wait& wait : call.service->backends.front()->waits) {
        const Step* job = index_.serving(task.phase, wait.job->identity);
        if (job != nullptr && job->is_task() && job->phase == Phase::main) {
          add_edge(*job, task, false);
        }
      }
    }
  }

  const Plan& plan_;
  Outcome outcome_;
  StepIndex index_;
  Obstacles obstacles_;
  std::vector<bool> is_followed_;
  std::unordered_set<const Item*> awaited_;  ///< By tasks.
};

}  // namespace

Outcome late_task(const Plan& plan) {
  if (!deploys(plan.event) || std::ranges::none_of(plan.steps, is_waiting_hook)) {
    return Outcome(plan);
  }
  WaitChains chains(plan);
  for (const Step& step : plan.steps) {
    if (is_waiting_hook(step)) {
      chains.follow(step);
    }
  }
  return chains.take();
}

}  // namespace hookfilter::checks
