#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// A place where an object of a plan seems to refer to a task by its name.
struct Mention {
  Step* by = nullptr;
  Path path;
  /// It is a command argument that is exactly the name, and can mean nothing but the task.
  bool is_argument = false;
};

using Mentions = std::unordered_map<std::string_view, std::vector<Mention>>;

/// The mentions of each of `tasks`, by name. A label, or a field that names an object of another
/// kind, is none, since charts often give a task and its ServiceAccount one name.
[[nodiscard]] Mentions find_mentions(Plan& plan, const std::vector<Step*>& tasks);

}  // namespace hookfilter
