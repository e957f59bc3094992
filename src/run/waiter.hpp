#pragma once

#include <string>

#include "run/live_objects.hpp"
#include "run/progress.hpp"
#include "run/readiness.hpp"

namespace hookfilter {

/// An object did not get where it was waited for: it failed, or the time ran out.
class WaitFailure : public Failure {
 public:
  WaitFailure(const std::string& message, bool timed_out)
      : Failure(message), timed_out_(timed_out) {}

  [[nodiscard]] bool timed_out() const { return timed_out_; }

 private:
  bool timed_out_;
};

/// Says how far an object is on the way that it is waited for.
using Goal = Readiness (*)(const Step&, const Node*);

/// What every part of a run works with.
struct RunContext {
  LiveObjects& cluster;
  const Inventory& inventory;
  Clock& clock;
  Progress& progress;
  Clock::Duration timeout;  ///< For each wait.
};

/// Waits until `check` says done for all steps. `act` is `await_ready` or `await_absence`. Throws
/// WaitFailure with what explains it: the end of a task's log, or a late object's latest events.
void await(const RunContext& context, Act act, const Steps& steps, Goal check);

}  // namespace hookfilter
