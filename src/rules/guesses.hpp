#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// That the workloads may need a post task, though none shows that it waits for it.
struct Guess {
  std::string basis;       ///< To follow "a guess from" in a finding.
  bool is_strong = false;  ///< It is good enough to move the task.
};

/// Judges post tasks by their names and commands, each within its release. It points into the plan.
class Guesses {
 public:
  explicit Guesses(const Plan& plan);

  [[nodiscard]] std::optional<Guess> about(const Step& task) const;

 private:
  struct OfRelease {
    const Step* first_post_task = nullptr;
    const Step* first_schema_migration = nullptr;
    std::vector<const Step*> workloads;  ///< The first few that could wait.
    bool migrates_before_main = false;
    Wave last_hook_workload = 0;
  };

  void read_task(const Step& task);
  [[nodiscard]] bool needs_the_application(const Item& task) const;

  const Inventory* inventory_;
  bool installs_;
  bool is_for_helm_;
  std::vector<OfRelease> releases_;
};

/// Whether a task's name says that it removes or checks what is there, as `db-init-cleanup` does.
[[nodiscard]] bool follows_up(const Object& task);

/// Whether `task` looks like the step that makes a new `server` usable: it runs the server's own
/// image, and its name or its first argument is init or bootstrap.
[[nodiscard]] bool initialises(const Object& task, const Object& server);

}  // namespace hookfilter
