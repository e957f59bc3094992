#include "run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"

namespace hookfilter {
namespace {

using Actions = std::span<const Action>;

/// What the user can do about the failure of `action`, as lines to add to its message.
std::string advice(const Action& action, Actions rest, const WaitFailure& failure) {
  std::string lines;
  const Step& step = *action.steps.front();
  if (action.kind == Action::Kind::await_task && !has_ttl(step) && !step.policy().on_failure &&
      !step.policy().before_creation) {
    lines =
        fmt::format("\n{}its delete policy keeps it, so delete {} before running it again",
                    action.is_leftover ? "it is left from an earlier run, and " : "", step.label());
  }
  if (action.kind == Action::Kind::await_workloads && failure.timed_out()) {
    for (const Action& later : rest) {
      if (later.kind == Action::Kind::await_task) {
        const Step& task = *later.steps.front();
        lines += fmt::format("\n{} never started; if the workloads need it, add --move {}",
                             task.label(), shell_word(task.object().label() + "=main"));
      }
    }
  }
  return lines;
}

class Runner {
 public:
  explicit Runner(Session& session) : session_(session) {}

  void run(Actions actions) {
    for (; !actions.empty(); actions = actions.subspan(1)) {
      try {
        perform(actions.front());
      } catch (const WaitFailure& failure) {
        give_up(actions.front(), actions.subspan(1), failure);
      }
    }
  }

 private:
  void perform(const Action& action) {
    if (during_ == nullptr || during_->wave != action.during->wave) {
      session_.progress().wave(*action.during);
    }
    during_ = action.during;
    switch (action.kind) {
      case Action::Kind::take_over:
        session_.take_over(action.steps);
        break;
      case Action::Kind::apply:
        session_.apply(action.manifests);
        succeed(action.steps, false);
        break;
      case Action::Kind::keep:
        session_.progress().act(Act::keep, action.steps);
        break;
      case Action::Kind::skip:
        session_.progress().verdict(*action.steps.front(), Verdict::skipped);
        break;
      case Action::Kind::clean_up:
        succeeded_.clear();
        [[fallthrough]];
      case Action::Kind::remove:
        session_.remove(action.steps);
        break;
      case Action::Kind::await_task:
        session_.await_ready(action.steps);
        session_.progress().verdict(*action.steps.front(), Verdict::passed);
        succeed(action.steps, true);
        break;
      case Action::Kind::await_workloads:
        session_.await_ready(action.steps);
        break;
      case Action::Kind::restore_ttl:
        restore_ttls(action.steps);
        break;
    }
  }

  /// A task has succeeded once it is complete, and any other hook once it is applied.
  void succeed(const Steps& steps, bool are_tasks) {
    for (const Step* step : steps) {
      if (step->is_task() == are_tasks) {
        succeeded_.insert(step->item);
      }
    }
  }

  void restore_ttls(const Steps& jobs) {
    for (const Step* job : jobs) {
      session_.restore_ttl(*job);
    }
  }

  /// Those steps of the next action of `kind` that have succeeded.
  [[nodiscard]] Steps due(Action::Kind kind, Actions rest) const {
    Steps steps;
    if (const auto next = std::ranges::find(rest, kind, &Action::kind); next != rest.end()) {
      std::ranges::copy_if(next->steps, std::back_inserter(steps),
                           [&](const Step* step) { return succeeded_.contains(step->item); });
    }
    return steps;
  }

  void report_failed_task(const Step& task, Actions rest) {
    session_.progress().verdict(task, Verdict::failed);
    for (const Action& later : rest) {
      if (later.kind == Action::Kind::await_task || later.kind == Action::Kind::skip) {
        session_.progress().verdict(*later.steps.front(), Verdict::skipped);
      }
    }
  }

  [[noreturn]] void give_up(const Action& action, Actions rest, const WaitFailure& failure) {
    const Step* task = action.kind == Action::Kind::await_task ? action.steps.front() : nullptr;
    if (task != nullptr) {
      succeeded_.erase(task->item);  // It may have succeeded in an earlier phase.
    }
    Steps expiring = due(Action::Kind::restore_ttl, rest);
    Steps spent = due(Action::Kind::clean_up, rest);
    std::ranges::reverse(spent);  // After a failure Helm deletes them in the order they ran.
    if (task != nullptr) {
      report_failed_task(*task, rest);
      if (task->policy().on_failure) {
        spent.insert(spent.begin(), task);  // Helm deletes it ahead of the earlier ones.
      } else if (has_ttl(*task)) {
        expiring.push_back(task);
      }
    }
    const std::string message = failure.what() + advice(action, rest, failure);
    try {
      restore_ttls(expiring);
      session_.remove(spent);
    } catch (const Failure& second) {
      throw Failure(fmt::format("{}\ncleaning up failed too: {}", message, second.what()));
    }
    throw WaitFailure(message, failure.timed_out());
  }

  Session& session_;
  const Step* during_ = nullptr;
  std::unordered_set<const Item*> succeeded_;  ///< Since the last clean-up.
};

}  // namespace

void run_actions(std::span<const Action> actions, Session& session) {
  Runner(session).run(actions);
}

}  // namespace hookfilter
