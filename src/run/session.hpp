#pragma once

#include <span>
#include <string>

#include "cluster/cluster.hpp"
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
  using Check = Readiness (*)(const Step&, const Node*);

  Session(Cluster& cluster, Clock& clock, Progress& progress, Clock::Duration timeout, bool dry_run)
      : cluster_(cluster),
        clock_(clock),
        progress_(progress),
        timeout_(timeout),
        dry_run_(dry_run) {}

  [[nodiscard]] Progress& progress() const { return progress_; }
  /// For what writes nothing.
  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] bool is_dry_run() const { return dry_run_; }

  [[nodiscard]] std::vector<NodePtr> get(const Steps& steps, Depth depth);

  void create_namespace(std::string_view name);
  /// Applies in one call, and waits until the CRDs among them are established. An object that
  /// is being deleted is applied again once it is gone.
  void apply(std::span<const Manifest> manifests);
  /// `act` is `take_over` or `adopt`.
  void take_over(Act act, const Steps& steps);
  /// Deletes in one call, and waits until all are gone.
  void remove(const Steps& steps);
  void restore_ttl(const Step& job);
  /// Throws WaitFailure with the end of a failed task's log, or a late object's latest events.
  void await_ready(const Steps& steps, Check check = readiness);

 private:
  /// An object that is not yet where it is waited for.
  struct Late {
    const Step* step = nullptr;
    NodePtr live;
    std::string reason;
  };

  /// Tries again for as long as the manifests allow.
  std::vector<NodePtr> send(std::span<const Manifest> manifests);
  std::vector<Late> poll(const std::vector<Late>& late, Check check, RetryPolicy time_limit);
  void await(Act act, const Steps& steps, Check check);
  [[nodiscard]] std::string hindrance(const Late& late) const;
  [[noreturn]] void fail(const Late& failed);
  /// `trouble` is why the last poll failed, if it did.
  [[noreturn]] void time_out(Act act, const std::vector<Late>& late,
                             const std::string& trouble) const;

  Cluster& cluster_;
  Clock& clock_;
  Progress& progress_;
  Clock::Duration timeout_;
  bool dry_run_;
};

}  // namespace hookfilter
