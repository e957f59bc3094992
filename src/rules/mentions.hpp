#pragma once

#include <map>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// A place where an object of a plan seems to refer to a task by its name.
struct Mention {
  const Step* by = nullptr;
  Path path;
  /// It is a command argument that is exactly the name, and can mean nothing but the task.
  bool is_argument = false;
};

/// The places that refer to some tasks. A label is not one. Neither is a field that names an object
/// of another kind, since charts often give a task and its ServiceAccount one name.
class Mentions {
 public:
  Mentions(const Plan& plan, const std::vector<const Step*>& tasks);

  /// Those in the task's own release, and then those that may reach it from outside.
  [[nodiscard]] std::vector<Mention> of(const Step& task) const;

 private:
  const Inventory* inventory_;
  std::map<std::pair<ReleaseId, std::string_view>, std::vector<Mention>> within_release_;
  /// By name: the mentions in releases that have no such task.
  std::unordered_map<std::string_view, std::vector<Mention>> strays_;
};

}  // namespace hookfilter
