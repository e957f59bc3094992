#include "run/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "cluster/status.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

/// An API server that has just started forbids everything until it has loaded the roles.
constexpr Clock::Duration kLongestRefusal = 20s;
/// Even the poll that starts at the deadline gets this long.
constexpr Clock::Duration kShortestPoll = 2s;
/// How often a wait looks for the cause of its length.
constexpr Clock::Duration kInquiryPeriod = 3s;

/// A titled, indented block to end a message with; nothing if `text` is empty.
std::string block(std::string_view title, std::string_view text) {
  text = trim(text);
  return text.empty() ? "" : fmt::format("\n{}:\n  {}", title, replace_all(text, "\n", "\n  "));
}

/// "1 active; then connection refused". Either may be empty.
std::string in_turn(std::string_view state, std::string_view trouble) {
  return fmt::format("{}{}{}", state, state.empty() || trouble.empty() ? "" : "; then ", trouble);
}

/// Those of `manifests` whose results are being deleted.
std::vector<Manifest> vanishing(std::span<const Manifest> manifests,
                                std::span<const NodePtr> results) {
  std::vector<Manifest> found;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (results[i] && is_being_deleted(*results[i])) {
      found.push_back(manifests[i]);
    }
  }
  return found;
}

/// Someone else may have created the object anew by the time that a poll looks.
Readiness end_of_deletion(const Step& step, const Node* live) {
  return absence(step, live != nullptr && is_being_deleted(*live) ? live : nullptr);
}

}  // namespace

std::vector<NodePtr> Session::get(const Steps& steps, Depth depth) {
  return steps.empty() ? std::vector<NodePtr>() : cluster_.get(steps, depth, {});
}

void Session::create_namespace(std::string_view name) {
  const Item item{.object = {.kind = "Namespace", .name = std::string(name)}};
  const Step step{.item = &item};
  progress_.act(Act::apply, {&step});
  if (!dry_run_) {
    cluster_.create_namespace();
  }
}

void Session::apply(std::span<const Manifest> manifests) {
  if (manifests.empty()) {
    return;
  }
  Steps steps = steps_of(manifests);
  progress_.act(Act::apply, steps);
  // A task may have begun to delete an object. That takes the update, and then vanishes.
  for (std::vector<Manifest> rest(manifests.begin(), manifests.end());
       !dry_run_ && !rest.empty();) {
    rest = vanishing(rest, send(rest));
    if (!rest.empty()) {
      progress_.act(Act::await_absence, steps_of(rest));
      await(Act::await_absence, steps_of(rest), end_of_deletion);
      progress_.act(Act::apply, steps_of(rest));
    }
  }
  std::erase_if(steps, [](const Step* step) { return !step->object().is_crd(); });
  await_ready(steps);
}

std::vector<NodePtr> Session::send(std::span<const Manifest> manifests) {
  const Manifest& first = manifests.front();
  const Clock::Duration deadline = clock_.now() + timeout_;
  for (bool may_replace = first.is_replaceable;;) {
    try {
      return cluster_.apply(manifests);
    } catch (const ClusterError& error) {
      if (error.cause() == ClusterError::Cause::immutable && std::exchange(may_replace, false)) {
        remove({first.step});
        progress_.act(Act::apply, {first.step});
      } else if (error.cause() == ClusterError::Cause::too_early && first.is_retried &&
                 clock_.now() < deadline) {
        progress_.waiting(std::string(split(error.what(), '\n').back()));
        clock_.sleep(1s);
      } else {
        throw;
      }
    }
  }
}

void Session::take_over(Act act, const Steps& steps) {
  progress_.act(act, steps);
  // It fails if a controller writes to an object at the same moment.
  for (int tries_left = 2; !dry_run_; --tries_left) {
    try {
      cluster_.take_over(steps);
      return;
    } catch (const ClusterError& error) {
      if (tries_left == 0 || error.cause() != ClusterError::Cause::other) {
        throw;
      }
    }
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

void Session::await_ready(const Steps& steps, Check check) {
  if (steps.empty()) {
    return;
  }
  progress_.act(Act::await_ready, steps);
  if (!dry_run_) {
    await(Act::await_ready, steps, check);
  }
}

std::vector<Session::Late> Session::poll(const std::vector<Late>& late, Check check,
                                         RetryPolicy time_limit) {
  Steps steps;
  std::ranges::transform(late, std::back_inserter(steps), &Late::step);
  const std::vector<NodePtr> live = cluster_.get(steps, Depth::fields, time_limit);
  std::vector<Late> pending;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto [state, reason] = check(*steps[i], live[i].get());
    if (state != Readiness::State::done) {
      pending.push_back({steps[i], live[i], cluster_.redacted(reason)});
    }
    if (state == Readiness::State::failed) {
      fail(pending.back());
    }
  }
  return pending;
}

void Session::await(Act act, const Steps& steps, Check check) {
  const Clock::Duration start = clock_.now();
  Clock::Duration last_unrefused = start;
  Clock::Duration last_inquiry = start;
  std::size_t inquiries = 0;
  std::set<std::string> causes{""};
  std::vector<Late> late;
  std::ranges::transform(steps, std::back_inserter(late), [](auto* step) { return Late{step}; });
  for (RetryPolicy time_limit;;) {
    std::string trouble;
    try {
      late = poll(late, check, time_limit);
      last_unrefused = clock_.now();
    } catch (const ClusterError& error) {
      if (error.cause() != ClusterError::Cause::refusal) {
        last_unrefused = clock_.now();
      } else if (clock_.now() - last_unrefused >= kLongestRefusal) {
        throw;
      }
      trouble = split(error.what(), '\n').back();  // The API server may be back in a moment.
    }
    if (late.empty()) {
      return;
    }
    const Clock::Duration elapsed = clock_.now() - start;
    if (elapsed >= timeout_) {
      time_out(act, late, trouble);
    }
    if (trouble.empty() && act == Act::await_ready &&
        clock_.now() - last_inquiry >= kInquiryPeriod) {
      if (const auto [cause, is_new] = causes.insert(hindrance(late[inquiries++ % late.size()]));
          is_new) {
        progress_.hindered(*cause);
      }
      last_inquiry = clock_.now();
    }
    progress_.waiting(
        fmt::format("{}: {}", late.front().step->label(), in_turn(late.front().reason, trouble)));
    // Pause for a twentieth of the wait so far: quick for short tasks, light for long ones.
    clock_.sleep(std::min(std::clamp<Clock::Duration>(elapsed / 20, 10ms, 2s), timeout_ - elapsed));
    time_limit = std::max(start + timeout_ - clock_.now(), kShortestPoll);
  }
}

std::string Session::hindrance(const Late& late) const {
  const std::string cause = late.live ? cluster_.hindrance(*late.step, *late.live) : "";
  return cause.empty() || cause == late.reason ? ""
                                               : fmt::format("{}: {}", late.step->label(), cause);
}

void Session::fail(const Late& failed) {
  const Step& step = *failed.step;
  const std::string log = step.is_task() ? cluster_.log_tail(step) : "";
  throw WaitFailure(
      fmt::format("{} failed: {}{}{}", step.label(), failed.reason,
                  block("the cause", hindrance(failed)), block("the end of its log", log)),
      false);
}

void Session::time_out(Act act, const std::vector<Late>& late, const std::string& trouble) const {
  constexpr std::size_t kShown = 5;
  const Late& first = late.front();
  std::vector<std::string> others;
  std::vector<std::string> causes;
  for (const Late& one : late) {
    if (&one != &first) {
      others.push_back(fmt::format("{} ({})", one.step->label(), one.reason));
    }
    if (trouble.empty() && act == Act::await_ready && others.size() < kShown) {
      causes.push_back(hindrance(one));
    }
  }
  std::erase(causes, "");
  const std::string_view goal = act == Act::await_absence ? "be deleted"
                                : first.step->is_task()   ? "complete"
                                                          : "become ready";
  throw WaitFailure(
      fmt::format("timed out after {}s waiting for {} to {} ({}){}{}{}",
                  std::chrono::duration<double>(timeout_).count(), first.step->label(), goal,
                  in_turn(first.reason, trouble),
                  others.empty() ? "" : ", and for " + some_of(others, kShown),
                  block("the cause", join(causes, "\n")),
                  block("its latest events",
                        trouble.empty() && first.live ? cluster_.latest_events(*first.live) : "")),
      true);
}

}  // namespace hookfilter
