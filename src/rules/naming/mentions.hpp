#pragma once

#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "rules/outcome.hpp"

namespace hookfilter {

/// A word in an object that may be the name of a task.
struct Mention {
  const Item* by = nullptr;
  Path path;
  NodePtr scalar;  ///< What is at that path.
  std::size_t offset = 0;
  bool is_sure = false;  ///< It can mean nothing but the task.
};

/// The places that refer to some tasks. A label is not one. Neither is a field that names an object
/// of another kind, since charts often give a task and its ServiceAccount one name.
class Mentions {
 public:
  Mentions(const Inventory& inventory, std::span<const Item* const> speakers,
           std::span<const Step* const> tasks, const Outcome& outcome);

  /// Those in the task's own release, and then those that may reach it from outside.
  [[nodiscard]] std::vector<Mention> of(const Item& task) const;

 private:
  const Inventory* inventory_;
  std::map<std::pair<ScopeId, std::string_view>, std::vector<Mention>> within_release_;
  /// By name: the mentions in releases that have no such task.
  std::unordered_map<std::string_view, std::vector<Mention>> strays_;
};

}  // namespace hookfilter
