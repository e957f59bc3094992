#pragma once

#include <functional>
#include <optional>
#include <string>

#include "run/progress.hpp"
#include "run/release/store.hpp"

namespace hookfilter {

/// One run's hold on the record of a release.
///
/// A run reads the record, looks at the cluster, and then writes the record as `running`. That
/// write fails if anyone has written since the read, so at most one run gets on. It writes again
/// every few seconds. Whoever sees no such write for kTerm may go on in its place. Each measures
/// that time on its own clock, so the clocks need not agree.
class Lease {
 public:
  static constexpr std::chrono::seconds kTerm{30};

  /// `clock` has to go on while the machine sleeps. In a dry run nothing is written.
  Lease(Store& store, Owner owner, Clock& clock, bool dry_run)
      : store_(store), clock_(clock), record_{std::move(owner)}, dry_run_(dry_run) {}

  /// Reads the record, whoever holds it.
  void read();
  /// Reads the record once no run holds it. Throws a Failure if one turns out to be alive.
  void await_turn(const std::function<void(const std::string&)>& say);

  [[nodiscard]] const Owner& owner() const { return record_.owner; }
  [[nodiscard]] bool has_record() const { return !record_.version.empty(); }
  [[nodiscard]] const ReleaseStatus& release_status() const { return record_.release_status; }
  /// Empty if there is no record.
  [[nodiscard]] Contents contents() const;

  /// Takes the lease or renews it, with a new record. It ends the lease unless the state is
  /// `running`. Throws a Failure if another run has written in the meantime.
  void write(ReleaseStatus release_status, std::optional<Packed> contents = {});
  /// Renews the lease if that is due. Before a write to the cluster, it throws unless it is sure.
  void keep_alive(bool before_write);
  /// Ends the lease of a run that has failed, if the cluster still answers.
  void give_up(RunState state);
  void erase();

 private:
  void save(TimeLimit time_limit);

  Store& store_;
  Clock& clock_;
  Record record_;
  bool dry_run_;
  bool is_held_ = false;
  Clock::Duration last_attempt_{};
  Clock::Duration last_renewal_{};
};

/// The state of a release's latest run, where one that says `running` may be long dead.
[[nodiscard]] RunState state_at(const ReleaseStatus& release_status, Moment now);

/// Runs `work`, and gives the lease up if that throws.
void while_holding(Lease& lease, const std::function<void()>& work);

}  // namespace hookfilter
