#pragma once

#include <string_view>
#include <unordered_map>

#include "plan/plan.hpp"

namespace hookfilter {

/// What a plan shows of workloads that cannot start before a task has run. Manifests never say so
/// outright, so these are heuristics over names and commands.
class Signs {
 public:
  explicit Signs(const Plan& plan);

  /// The ordinary workload whose init container names `task`, or nullptr.
  [[nodiscard]] const Item* watcher_of(const Item& task) const;

  /// The ordinary workload that waits for `task`, or nullptr.
  [[nodiscard]] const Item* waiter_for(const Item& task) const;

  /// Whether the task's name says that it prepares the release, and nothing speaks against that.
  [[nodiscard]] bool looks_needed(const Step& task) const;

  /// Whether an earlier run has moved the first post task to main.
  [[nodiscard]] bool has_main_task() const { return has_main_task_; }

 private:
  using ByName = std::unordered_map<std::string_view, const Item*>;

  void read_init_containers(const Item& workload);
  void find_creators(const Plan& plan);

  bool installs_;
  ByName named_by_init_container_;
  std::unordered_map<const Item*, const Item*> waiter_by_creator_;
  const Item* awaits_migration_ = nullptr;
  bool migrates_first_ = false;  ///< A pre-install task migrates.
  bool has_main_task_ = false;
  int last_workload_wave_ = 0;  ///< Of the workloads that the chart makes post hooks.
};

/// Init containers do not count: in a task they usually wait for another task's migration.
[[nodiscard]] bool command_migrates(const Object& task);

[[nodiscard]] bool name_provisions(const Object& task);

}  // namespace hookfilter
