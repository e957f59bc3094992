#pragma once

#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "plan/move.hpp"
#include "run/preflight.hpp"
#include "run/release/lease.hpp"
#include "run/release/sweep.hpp"

namespace hookfilter {

/// The deletion of a release by its record, which goes last, so that it can always be repeated.
class Uninstall {
 public:
  /// Reads the cluster, and throws a Failure if a delete hook would replace someone else's object.
  /// Of `moves` only the drops count: such a hook is not run, and such an object is kept.
  Uninstall(const Roster& roster, Lease& lease, Session& session, std::span<const Move> moves,
            bool takes_ownership);

  /// What goes and what stays. After the run, it includes what the delete hooks have left.
  [[nodiscard]] const Sweep& outlook() const { return outlook_; }
  [[nodiscard]] Steps tasks() const;
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  void run();

 private:
  [[nodiscard]] bool is_mere_hook(const Step& member) const;
  [[nodiscard]] Sweep look_at(const Steps& members) const;
  [[nodiscard]] Plan hooks_to_run(Phase phase);
  [[nodiscard]] const Step* lacking(const Step& task, const Plan& hooks) const;
  void run_hooks(const Plan& hooks);
  void remove_the_rest();

  const Roster& roster_;
  Lease& lease_;
  Session& session_;
  Intent intent_;
  std::unordered_set<Identity> spared_;
  std::vector<std::string> warnings_;
  Sweep outlook_;
  Plan pre_;
  Plan post_;
};

}  // namespace hookfilter
