#include "run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

#include "base/text.hpp"
#include "run/preflight.hpp"

namespace hookfilter {
namespace {

using Actions = std::span<const Action>;

/// Whether the next run would find the task of `action` and its result, and not run it again.
bool stays_in_the_way(const Action& action) {
  const Step& task = *action.steps.front();
  return action.kind == Action::Kind::await_task && !action.is_retried && !has_ttl(task) &&
         !task.policy().on_failure && !task.policy().before_creation;
}

/// What the user can do about the failure of `action`, as lines to add to its message.
std::string advice(const Action& action, Actions rest, const WaitFailure& failure) {
  std::string lines;
  const Step& step = *action.steps.front();
  if (stays_in_the_way(action)) {
    lines =
        fmt::format("\n{}its delete policy keeps it, so delete {} before running it again",
                    action.is_leftover ? "it is left from an earlier run, and " : "", step.label());
  }
  if (action.kind == Action::Kind::await_task && step.event == Event::remove) {
    lines += fmt::format("\nto delete without this task, add --move {}",
                         shell_word(step.object().label() + "=drop"));
  }
  if ((action.kind == Action::Kind::await_needs || action.kind == Action::Kind::await_rollout) &&
      failure.timed_out()) {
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

/// A line on how to delete although the server refuses a hook of the first of `actions`. A record
/// holds such a hook as it is, so there may be no input to correct.
std::string way_past_refused_hook(Actions actions) {
  const Step* stop = actions.front().during;
  if (stop == nullptr || stop->event != Event::remove || !stop->in_hook_phase()) {
    return "";
  }
  std::vector<std::string> moves;
  for (const Action& action : actions) {
    if (action.kind == Action::Kind::apply && action.during->phase == stop->phase) {
      for (const Manifest& manifest : action.manifests) {
        moves.push_back("--move " + shell_word(manifest.step->object().label() + "=drop"));
      }
    }
  }
  return "\nto delete without these hooks, add " + join(moves, " ");
}

class Runner {
 public:
  Runner(Actions actions, Session& session) : all_(actions), session_(session) {}

  void run() {
    for (Actions actions = all_; !actions.empty(); actions = actions.subspan(1)) {
      try {
        perform(actions.front());
      } catch (const WaitFailure& failure) {
        give_up(actions.front(), actions.subspan(1), failure);
      } catch (const Stopped& refused) {
        Remedy remedy = remedy_at(actions.front());
        std::ranges::copy(refused.remedy().flags, std::back_inserter(remedy.flags));
        remedy.needs_new_input = refused.remedy().needs_new_input;
        const std::string way_out = remedy.needs_new_input ? way_past_refused_hook(actions) : "";
        throw Stopped(refused.what() + way_out, std::move(remedy));
      } catch (const Failure& failure) {
        throw Stopped(failure.what(), remedy_at(actions.front()));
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
        session_.take_over(Act::take_over, action.steps);
        break;
      case Action::Kind::adopt:
        session_.take_over(Act::adopt, action.steps);
        break;
      case Action::Kind::apply:
        session_.apply(action.manifests);
        succeed(action.steps, false);
        break;
      case Action::Kind::keep:
        session_.progress().act(Act::keep, action.steps);
        break;
      case Action::Kind::skip:
        session_.progress().verdict(*action.steps.front(), TestResult::skipped);
        break;
      case Action::Kind::clean_up:
        succeeded_.clear();
        [[fallthrough]];
      case Action::Kind::remove:
        session_.remove(action.steps);
        break;
      case Action::Kind::await_task:
        session_.await_ready(action.steps);
        session_.progress().verdict(*action.steps.front(), TestResult::passed);
        succeed(action.steps, true);
        break;
      case Action::Kind::await_needs:
        session_.await_ready(action.steps);
        break;
      case Action::Kind::await_rollout:
        session_.await_ready(action.steps, rollout);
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

  /// Once a delete has begun on main, its earlier tasks could not run again: what they use is gone.
  [[nodiscard]] Remedy remedy_at(const Action& stop) const {
    std::map<const Item*, bool> is_over;
    for (const Action& action : all_) {
      if (action.kind == Action::Kind::await_task && action.during->event == Event::remove) {
        is_over[action.during->item] =
            action.during->phase == Phase::pre && stop.during->phase != Phase::pre;
      }
    }
    Remedy remedy;
    for (const auto& [task, is_spent] : is_over) {
      if (is_spent) {
        remedy.flags.insert(remedy.flags.end(), {"--move", task->object.label() + "=drop"});
      }
    }
    return remedy;
  }

  void report_failed_task(const Step& task, Actions rest) {
    session_.progress().verdict(task, TestResult::failed);
    for (const Action& later : rest) {
      if (later.kind == Action::Kind::await_task || later.kind == Action::Kind::skip) {
        session_.progress().verdict(*later.steps.front(), TestResult::skipped);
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
    std::string message = failure.what() + advice(action, rest, failure);
    Remedy remedy = remedy_at(action);
    remedy.obstacle = stays_in_the_way(action) ? task : nullptr;
    try {
      restore_ttls(expiring);
      session_.remove(spent);
    } catch (const Failure& second) {
      message += fmt::format("\ncleaning up failed too: {}", second.what());
    }
    throw Stopped(message, std::move(remedy));
  }

  Actions all_;
  Session& session_;
  const Step* during_ = nullptr;
  std::unordered_set<const Item*> succeeded_;  ///< Since the last clean-up.
};

}  // namespace

void run_actions(std::span<const Action> actions, Session& session) {
  Runner(actions, session).run();
}

void provide_namespace(const Plan& plan, const Survey& survey, std::string_view ns,
                       Session& session) {
  if (!survey.lacks_namespace) {
    return;
  }
  session.progress().stage("namespace");
  if (const Step* own = namespace_step(plan, ns)) {
    session.apply(std::array{Manifest{own, own->repairs}});
  } else {
    session.create_namespace(ns);
  }
}

}  // namespace hookfilter
