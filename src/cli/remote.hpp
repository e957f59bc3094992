#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/process.hpp"
#include "cli/narrator.hpp"
#include "cli/options.hpp"
#include "cluster/api_server.hpp"
#include "run/release/lease.hpp"
#include "run/session.hpp"

namespace hookfilter {

/// A clock of the standard library.
template <class Source>
class ClockOf final : public Clock {
 public:
  Duration now() override {
    return std::chrono::duration_cast<Duration>(Source::now().time_since_epoch());
  }
  void sleep(Duration time) override { sleep_for(time); }
};

/// All that a command needs to work on a cluster.
class Remote {
 public:
  /// Settles the context, and the namespace in `options`. Only a dry run goes on without them.
  Remote(Options& options, Log& log);

  [[nodiscard]] const Connection& connection() const { return connection_; }
  /// False once a dry run has found that it has to do without the cluster.
  [[nodiscard]] bool is_reachable() const { return is_reachable_; }
  [[nodiscard]] Narrator& narrator() { return narrator_; }
  [[nodiscard]] SecretStore& store() { return store_; }
  /// It has a record only under `--release`, and after `read_record`.
  [[nodiscard]] Lease& lease() { return lease_; }

  /// Says which cluster `what` is about to happen on.
  void announce(std::string_view what) const;

  /// Calls `reach`. A dry run is useful without a cluster too, so there a failure is a warning, and
  /// nothing is tried again.
  void try_to(const std::function<void()>& reach);

  /// Waits until no other run holds the record, unless this one will write nothing.
  void read_record();

  /// The one session of the command. `inventory` must outlive it.
  Session& open(const Inventory& inventory);

  /// Has the values of the inventory's Secrets blanked. To be called whenever that is taken anew.
  void learn_secrets(const Inventory& inventory);

  /// "finished in 1.5s".
  [[nodiscard]] std::string finished();
  void restart_timer() { start_ = clock_.now(); }

 private:
  Connection connect(Options& options);
  /// Throws the error that is being handled again, unless this is a dry run.
  void do_without_cluster(const std::exception& error);

  const Options& options_;
  Log& log_;
  bool is_reachable_ = true;
  Connection connection_;
  ClockOf<std::chrono::steady_clock> clock_;
  ClockOf<std::chrono::system_clock> wall_clock_;
  Clock::Duration start_ = clock_.now();
  Narrator narrator_;
  ApiServer server_;
  SecretStore store_;
  Lease lease_;
  Redactor redactor_;
  LiveObjects objects_;
  std::optional<Session> session_;
};

}  // namespace hookfilter
