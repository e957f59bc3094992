#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// What a plan shows of workloads that cannot start before a task has run. Manifests never say so
/// outright, so this reads names and commands, and looks only within the release of the task.
/// It points into the plan.
class Waits {
 public:
  explicit Waits(const Plan& plan);

  /// The first ordinary workload whose init container names `task`, or nullptr.
  [[nodiscard]] const Step* watcher_of(const Step& task) const;

  /// The first ordinary workload that waits for `task` in any way, or nullptr.
  [[nodiscard]] const Step* waiter_for(const Step& task) const;

  /// The names of the tasks that `workload` waits for.
  [[nodiscard]] std::span<const std::string_view> awaited_by(const Step& workload) const;

  /// Whether the task's name says that it prepares the release, and nothing speaks against that.
  [[nodiscard]] bool looks_needed(const Step& task) const;

  /// Whether it is the first task that an install of its release runs after main.
  [[nodiscard]] bool is_first_post_task(const Step& task) const;

 private:
  struct OfRelease {
    const Step* first_post_task = nullptr;
    const Step* first_migration = nullptr;  ///< Of the tasks that do not precede main.
    const Step* awaits_migration = nullptr;
    bool migrates_before_main = false;
    Wave last_hook_workload = 0;
  };

  /// A namespace, a chart and the name of a task.
  using Name = std::tuple<std::string_view, std::string_view, std::string_view>;

  void read_task(const Step& task);
  void read_init_containers(const Step& workload);
  void find_creators(const Plan& plan);
  [[nodiscard]] const OfRelease& release_of(const Step& step) const {
    return releases_[step.item->release];
  }

  const Inventory* inventory_;
  bool installs_;
  std::vector<OfRelease> releases_;
  std::unordered_set<std::string_view> task_names_;
  std::map<Name, const Step*> watchers_;
  std::unordered_map<const Item*, const Step*> waiters_by_creator_;
  std::unordered_map<const Step*, std::vector<std::string_view>> awaited_;
};

/// Init containers do not count: in a task they usually wait for another task's migration.
[[nodiscard]] bool command_migrates(const Object& task);

}  // namespace hookfilter
