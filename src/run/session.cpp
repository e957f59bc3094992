#include "run/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

/// An API server that has just started forbids everything until it has loaded the roles.
constexpr Clock::Duration kLongestRefusal = 20s;
/// Even the poll that starts at the deadline gets this long.
constexpr Clock::Duration kShortestPoll = 2s;

/// A titled, indented block to end a message with; nothing if `text` is empty.
std::string block(std::string_view title, std::string_view text) {
  text = trim(text);
  return text.empty() ? "" : fmt::format("\n{}:\n  {}", title, replace_all(text, "\n", "\n  "));
}

}  // namespace

std::vector<NodePtr> Session::get(const Steps& steps) {
  return steps.empty() ? std::vector<NodePtr>() : cluster_.get(steps, {});
}

void Session::apply(std::span<const Manifest> manifests) {
  if (manifests.empty()) {
    return;
  }
  Steps steps;
  std::ranges::transform(manifests, std::back_inserter(steps), &Manifest::step);
  progress_.act(Act::apply, steps);
  if (!dry_run_) {
    send(manifests);
  }
  std::erase_if(steps, [](const Step* step) { return !step->object().is_crd(); });
  await_ready(steps);
}

void Session::send(std::span<const Manifest> manifests) {
  const Manifest& first = manifests.front();
  const Clock::Duration deadline = clock_.now() + timeout_;
  for (bool may_replace = first.is_replaceable;;) {
    try {
      cluster_.apply(manifests);
      return;
    } catch (const ClusterError& error) {
      if (error.cause() == ClusterError::Cause::immutable && std::exchange(may_replace, false)) {
        remove({first.step});
        progress_.act(Act::apply, {first.step});
      } else if (error.cause() == ClusterError::Cause::too_early && first.is_patient &&
                 clock_.now() < deadline) {
        progress_.waiting(std::string(split(error.what(), '\n').back()));
        clock_.sleep(1s);
      } else {
        throw;
      }
    }
  }
}

void Session::take_over(const Steps& steps) {
  progress_.act(Act::take_over, steps);
  if (!dry_run_) {
    cluster_.take_over(steps);
  }
}

void Session::remove(const Steps& steps) {
  if (steps.empty()) {
    return;
  }
  progress_.act(Act::remove, steps);
  if (!dry_run_) {
    cluster_.remove(steps);
    await(Act::await_absence, steps, absence);
  }
}

void Session::restore_ttl(const Step& job) {
  if (!dry_run_) {
    cluster_.restore_ttl(job);
  }
}

void Session::await_ready(const Steps& steps) {
  if (steps.empty()) {
    return;
  }
  progress_.act(Act::await_ready, steps);
  if (!dry_run_) {
    await(Act::await_ready, steps, readiness);
  }
}

std::string Session::poll(Steps& steps, Check check, Patience patience) {
  const std::vector<NodePtr> live = cluster_.get(steps, patience);
  std::string reason;
  Steps pending;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const Readiness state = check(*steps[i], live[i].get());
    if (state.state == Readiness::State::failed) {
      fail(*steps[i], state.reason);
    }
    if (state.state == Readiness::State::pending) {
      reason = pending.empty() ? state.reason : reason;
      pending.push_back(steps[i]);
    }
  }
  steps = std::move(pending);
  return reason;
}

void Session::await(Act act, Steps steps, Check check) {
  const Clock::Duration start = clock_.now();
  Clock::Duration last_unrefused = start;
  Patience patience;
  std::string state;
  while (true) {
    std::string trouble;
    try {
      state = poll(steps, check, patience);
      last_unrefused = clock_.now();
    } catch (const ClusterError& error) {
      if (error.cause() != ClusterError::Cause::refusal) {
        last_unrefused = clock_.now();
      } else if (clock_.now() - last_unrefused >= kLongestRefusal) {
        throw;
      }
      trouble = split(error.what(), '\n').back();  // The API server may be back in a moment.
    }
    if (steps.empty()) {
      return;
    }
    const std::string reason =
        fmt::format("{}{}{}", state, state.empty() || trouble.empty() ? "" : "; then ", trouble);
    const Clock::Duration elapsed = clock_.now() - start;
    if (elapsed >= timeout_) {
      time_out(act, steps, reason, trouble.empty() ? cluster_.latest_events(*steps.front()) : "");
    }
    progress_.waiting(fmt::format("{}: {}", steps.front()->label(), reason));
    // Pause for a twentieth of the wait so far: quick for short tasks, light for long ones.
    clock_.sleep(std::min(std::clamp<Clock::Duration>(elapsed / 20, 10ms, 2s), timeout_ - elapsed));
    patience = std::max(start + timeout_ - clock_.now(), kShortestPoll);
  }
}

void Session::fail(const Step& step, const std::string& reason) {
  throw WaitFailure(
      fmt::format("{} failed: {}{}", step.label(), reason,
                  block("the end of its log", step.is_task() ? cluster_.log_tail(step) : "")),
      false);
}

void Session::time_out(Act act, const Steps& steps, const std::string& reason,
                       const std::string& events) const {
  const Step& first = *steps.front();
  std::vector<std::string> others;
  std::transform(steps.begin() + 1, steps.end(), std::back_inserter(others),
                 std::mem_fn(&Step::label));
  const std::string_view goal = act == Act::await_absence ? "be deleted"
                                : first.is_task()         ? "complete"
                                                          : "become ready";
  throw WaitFailure(
      fmt::format("timed out after {}s waiting for {} to {} ({}){}{}",
                  std::chrono::duration<double>(timeout_).count(), first.label(), goal, reason,
                  others.empty() ? "" : ", and for " + some_of(others, 5),
                  block("its latest events", events)),
      true);
}

}  // namespace hookfilter
