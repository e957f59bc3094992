#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// Why a workload cannot start before a task has run.
struct Evidence {
  const Step* waiter = nullptr;
  std::string clause;  ///< To follow "since" in a finding.
  Strength strength = Strength::seen;
};

/// What a plan shows of ordinary workloads that wait for tasks. It points into the plan.
class Waits {
 public:
  explicit Waits(const Plan& plan);

  /// The first workload that names `task` and polls for it, or nullptr.
  [[nodiscard]] const Step* watcher_of(const Step& task) const;

  /// That of the first workload that waits for `task` in any way.
  [[nodiscard]] std::optional<Evidence> evidence_for(const Step& task) const;

  /// The names of the tasks that `workload` waits for.
  [[nodiscard]] std::span<const std::string_view> awaited_by(const Step& workload) const;

 private:
  void read_workload(const Step& workload, const Step* first_migration);
  void find_creators(const Plan& plan);

  std::unordered_map<const Item*, Evidence> watchers_;
  std::unordered_map<const Item*, Evidence> by_creator_;
  std::unordered_map<ReleaseId, Evidence> of_migrations_;
  std::unordered_map<const Step*, std::vector<std::string_view>> awaited_;
};

/// Whether a consumer that waits would hold back the post tasks until `step` is ready.
[[nodiscard]] bool holds_back_post(const Step& step);

/// The install-only tasks that an ordinary workload waits to see, whenever one of its Pods starts.
[[nodiscard]] std::unordered_set<const Item*> watched_install_tasks(const Inventory& inventory);

}  // namespace hookfilter
