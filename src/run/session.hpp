#pragma once

#include <span>
#include <string>

#include "run/waiter.hpp"

namespace hookfilter {

/// The few moves that a run is made of: each is announced, and in a dry run only announced.
class Session {
 public:
  Session(const RunContext& context, bool dry_run) : context_(context), dry_run_(dry_run) {}

  [[nodiscard]] Progress& progress() const { return context_.progress; }
  /// For what writes nothing.
  [[nodiscard]] LiveObjects& cluster() const { return context_.cluster; }
  [[nodiscard]] bool is_dry_run() const { return dry_run_; }

  void create_namespace(std::string_view name) const;
  /// Applies, and waits until the server has the kinds of the CRDs among them. An object that is
  /// being deleted is applied again once it is gone. Throws Stopped for a refusal.
  void apply(std::span<const Manifest> manifests);
  /// `act` is `take_over` or `adopt`.
  void take_over(Act act, const Steps& steps) const;
  /// Deletes, and waits until all are gone.
  void remove(const Steps& steps);
  void restore_ttl(const Step& job) const;
  /// Throws WaitFailure.
  void await_ready(const Steps& steps, Goal check = readiness);

 private:
  /// Tries again for as long as the manifests allow.
  std::vector<NodePtr> send(std::span<const Manifest> manifests);
  void await_kinds(const Steps& crds);

  RunContext context_;
  bool dry_run_;
};

}  // namespace hookfilter
