#include "run/waiter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>

#include "base/text.hpp"
#include "run/explain.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;

/// An API server that has just started forbids everything until it has loaded the roles.
constexpr Clock::Duration kLongestRefusal = 20s;
/// Even the look that starts at the deadline gets this long.
constexpr Clock::Duration kShortestLook = 2s;
/// How often a wait looks for the cause of its length, and at the objects that it does not watch.
constexpr Clock::Duration kInquiryPeriod = 3s;
/// A connection can die without a sign, so a watch is not trusted for longer.
constexpr Clock::Duration kLongestQuiet = 15s;

/// A titled, indented block to end a message with; nothing if `text` is empty.
std::string block(std::string_view title, std::string_view text) {
  text = trim(text);
  return text.empty() ? "" : fmt::format("\n{}:\n  {}", title, replace_all(text, "\n", "\n  "));
}

/// An object that is not yet where it is waited for.
struct Late {
  const Step* step = nullptr;
  NodePtr live;
  std::string reason;
};

/// All of the objects have to get there, so it is enough to watch one at a time.
class Waiter {
 public:
  Waiter(const RunContext& context, Act act, const Steps& steps, Goal check)
      : context_(context), clock_(context.clock), act_(act), check_(check) {
    std::ranges::transform(steps, std::back_inserter(late_), [](auto* step) { return Late{step}; });
  }

  void run() {
    attempt([&] { look_at(0, late_.size(), {}); });
    while (!late_.empty() && clock_.now() < deadline_) {
      context_.progress.waiting(fmt::format("{}: {}", late_.front().step->label(), state()));
      attempt([&] { follow(); });
    }
    if (!late_.empty() && trouble_.empty()) {
      attempt([&] { look_at(0, late_.size(), kShortestLook); });
    }
    if (!late_.empty()) {
      time_out();
    }
  }

 private:
  /// The API server may be back in a moment, so only a lasting refusal ends the wait.
  void attempt(const std::function<void()>& work) {
    try {
      work();
      trouble_.clear();
      last_unrefused_ = clock_.now();
    } catch (const ClusterError& error) {
      if (error.reason() != ApiError::Reason::forbidden) {
        last_unrefused_ = clock_.now();
      } else if (clock_.now() - last_unrefused_ >= kLongestRefusal) {
        throw;
      }
      trouble_ = split(error.what(), '\n').back();
      clock_.sleep(std::clamp<Clock::Duration>(deadline_ - clock_.now(), 0ms, 500ms));
    }
  }

  [[nodiscard]] Clock::Duration time_left() const {
    return std::max(deadline_ - clock_.now(), kShortestLook);
  }

  void follow() {
    const Clock::Duration at_most = std::min<Clock::Duration>(deadline_ - clock_.now(), 500ms);
    if (!trouble_.empty() || clock_.now() - last_look_ >= kLongestQuiet ||
        context_.cluster.await_change(*late_.front().step, at_most)) {
      while (!late_.empty() && look_at(0, 1, time_left()) == 1) {
      }
      last_look_ = clock_.now();
    }
    if (late_.empty() || clock_.now() - last_inquiry_ < kInquiryPeriod) {
      return;
    }
    look_at(1, late_.size() - 1, time_left());
    if (act_ == Act::await_ready && time_left() > kInquiryPeriod) {
      if (const auto [cause, is_new] = causes_.insert(cause_of(late_[inquiries_++ % late_.size()]));
          is_new) {
        context_.progress.hindered(*cause);
      }
    }
    last_inquiry_ = clock_.now();
  }

  /// Reads some of the late objects, and returns how many of those are late no longer.
  std::size_t look_at(std::size_t first, std::size_t count, TimeLimit time_limit) {
    Steps steps;
    for (std::size_t i = 0; i < count; ++i) {
      steps.push_back(late_[first + i].step);
    }
    const std::vector<NodePtr> live = context_.cluster.get(steps, time_limit);
    for (std::size_t i = 0; i < count; ++i) {
      const auto [state, reason] = check_(*steps[i], live[i].get());
      Late& one = late_[first + i] = {state == Readiness::State::done ? nullptr : steps[i], live[i],
                                      context_.cluster.redacted(reason)};
      if (state == Readiness::State::failed) {
        fail(one);
      }
    }
    return std::erase_if(late_, [](const Late& one) { return one.step == nullptr; });
  }

  /// "1 active; then connection refused".
  [[nodiscard]] std::string state() const {
    const std::string& reason = late_.front().reason;
    return reason + (reason.empty() || trouble_.empty() ? "" : "; then ") + trouble_;
  }

  [[nodiscard]] std::string cause_of(const Late& late) const {
    const std::string cause = late.live ? hindrance(context_.cluster, *late.step, *late.live) : "";
    return cause.empty() || cause == late.reason ? ""
                                                 : fmt::format("{}: {}", late.step->label(), cause);
  }

  [[nodiscard]] std::string log_of(const Late& late) const {
    return late.step->is_task() && act_ == Act::await_ready
               ? block("the end of its log",
                       log_tail(context_.cluster, context_.inventory, *late.step, late.live))
               : "";
  }

  [[noreturn]] void fail(const Late& failed) const {
    const std::string log = log_of(failed);  // First, since it learns the Secrets to blank.
    throw WaitFailure(fmt::format("{} failed: {}{}{}", failed.step->label(), failed.reason,
                                  block("the cause", cause_of(failed)), log),
                      false);
  }

  [[noreturn]] void time_out() const {
    constexpr std::size_t kShown = 5;
    const Late& first = late_.front();
    const bool can_ask = trouble_.empty() && first.live;
    const std::string log = can_ask ? log_of(first) : "";
    std::vector<std::string> others;
    std::vector<std::string> causes;
    for (const Late& one : late_) {
      if (&one != &first) {
        others.push_back(fmt::format("{} ({})", one.step->label(), one.reason));
      }
      if (can_ask && act_ == Act::await_ready && others.size() < kShown) {
        causes.push_back(cause_of(one));
      }
    }
    std::erase(causes, "");
    const std::string_view goal = act_ == Act::await_absence ? "be deleted"
                                  : first.step->is_task()    ? "complete"
                                                             : "become ready";
    throw WaitFailure(
        fmt::format(
            "timed out after {}s waiting for {} to {} ({}){}{}{}{}",
            std::chrono::duration<double>(context_.timeout).count(), first.step->label(), goal,
            state(), others.empty() ? "" : ", and for " + some_of(others, kShown),
            block("the cause", join(causes, "\n")),
            block("its latest events", can_ask ? latest_events(context_.cluster, *first.live) : ""),
            log),
        true);
  }

  const RunContext& context_;
  Clock& clock_;
  Act act_;
  Goal check_;
  std::deque<Late> late_;
  std::string trouble_;  ///< Why the last look has failed, if it has.
  std::set<std::string> causes_{""};
  std::size_t inquiries_ = 0;
  Clock::Duration last_look_ = clock_.now();
  Clock::Duration last_inquiry_ = last_look_;
  Clock::Duration last_unrefused_ = last_look_;
  Clock::Duration deadline_ = last_look_ + context_.timeout;
};

}  // namespace

void await(const RunContext& context, Act act, const Steps& steps, Goal check) {
  Waiter(context, act, steps, check).run();
}

}  // namespace hookfilter
