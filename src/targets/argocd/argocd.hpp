#pragma once

#include "output/layout.hpp"
#include "rules/outcome.hpp"

namespace hookfilter::argocd {

[[nodiscard]] TargetEntry entry();

/// The first version with the sync option `Force`.
constexpr Version kForcesSince{2, 12, 0};

/// What a version of Argo CD does with delete hooks.
struct DeleteHooks {
  Version version;

  [[nodiscard]] bool runs(Phase phase) const {
    return version >= (phase == Phase::pre ? Version{3, 3, 0} : Version{2, 10, 0});
  }
  /// Whether it honours only one event of a hook that lists a delete event and another.
  [[nodiscard]] bool has_one_event() const { return version < Version{3, 3, 5}; }
};

/// Makes `target` delete a hook as soon as its wave is done, if the chosen version does.
void add_early_cleanup(const TargetOptions& options, Target& target);

[[nodiscard]] std::vector<Output> express(const Plan& plan, const TargetOptions& options);

/// An empty PostSync hook that makes Argo CD wait for a task in the last wave; "" if it would wait
/// anyway.
[[nodiscard]] std::string closing_hook(const Plan& plan);
[[nodiscard]] bool is_closing_hook(const Object& object);

// Its checks, by file.
void add_run_once_checks(const TargetOptions& options, Target& target);
void early_prune(const Plan& plan, Outcome& outcome);
void unsynced_hook(const Plan& plan, Outcome& outcome);
void add_deletion_checks(const TargetOptions& options, Target& target);
void add_later_sync_checks(const TargetOptions& options, Target& target);
void early_migration(const Plan& plan, Outcome& outcome);

}  // namespace hookfilter::argocd
