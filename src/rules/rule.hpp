#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace hookfilter {

/// A fault that has a name and, where one is safe, a repair. Checks find it, or verify() does.
struct Rule {
  std::string_view name;
  std::string_view explanation;         ///< The fault and its consequence.
  std::string_view repair;              ///< What the filter does about it.
  std::string_view brief;               ///< How a run reports that, with `{}` for the objects.
  std::vector<std::string_view> fixes;  ///< For a finding that has none of its own.
  bool checks_deferred = false;  ///< It also runs on the hooks that are kept for other events.
};

/// All rules. Within one pass, their checks run in this order.
[[nodiscard]] std::span<const Rule> rules();

/// `name` has to be that of a rule.
[[nodiscard]] const Rule& rule_named(std::string_view name);

}  // namespace hookfilter
