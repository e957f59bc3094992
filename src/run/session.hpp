#pragma once

#include <span>
#include <string>

#include "run/cluster.hpp"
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

/// The few moves that a run is made of: each is announced, and in a dry run only announced.
class Session {
 public:
  Session(Cluster& cluster, Clock& clock, Progress& progress, Clock::Duration timeout, bool dry_run)
      : cluster_(cluster),
        clock_(clock),
        progress_(progress),
        timeout_(timeout),
        dry_run_(dry_run) {}

  [[nodiscard]] Progress& progress() const { return progress_; }

  [[nodiscard]] std::vector<NodePtr> get(const Steps& steps);

  /// Applies in one call, and waits until the CRDs among them are established.
  void apply(std::span<const Manifest> manifests);
  void take_over(const Steps& steps);
  /// Deletes in one call, and waits until all are gone.
  void remove(const Steps& steps);
  void restore_ttl(const Step& job);
  /// Throws WaitFailure with the end of a failed task's log, or a late object's latest events.
  void await_ready(const Steps& steps);

 private:
  using Check = Readiness (*)(const Step&, const Node*);

  /// Tries again for as long as the manifests allow.
  void send(std::span<const Manifest> manifests);
  /// Leaves the steps that are still pending, and returns why the first of them is.
  std::string poll(Steps& steps, Check check, Patience patience);
  void await(Act act, Steps steps, Check check);
  [[noreturn]] void fail(const Step& step, const std::string& reason);
  [[noreturn]] void time_out(Act act, const Steps& steps, const std::string& reason,
                             const std::string& events) const;

  Cluster& cluster_;
  Clock& clock_;
  Progress& progress_;
  Clock::Duration timeout_;
  bool dry_run_;
};

}  // namespace hookfilter
