#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "rules/outcome.hpp"

namespace hookfilter {

/// Each pass decides one thing, and can rely on what the earlier ones have decided.
enum class Pass : std::uint8_t {
  contents,  ///< Which objects the plan holds. Only this pass may remove a step.
  tasks,     ///< When each task runs.
  needs,     ///< When the objects come that others use.
  later,     ///< Which objects have to follow main.
  lifetime,  ///< When each hook is deleted.
  text,      ///< Names and other fields.
  review,    ///< Nothing. It reports on the finished plan.
};

inline constexpr std::array kPasses{Pass::contents, Pass::tasks, Pass::needs, Pass::later,
                                    Pass::lifetime, Pass::text,  Pass::review};

/// A function that reads an arranged plan, and the pass in which it runs.
struct Check {
  Pass pass = Pass::review;
  Outcome (*run)(const Plan&) = nullptr;
};

/// A fault that has a name, the checks that find it and, where one is safe, its repair.
struct Rule {
  std::string_view name;
  std::string_view explanation;  ///< The fault and its consequence.
  std::string_view repair;       ///< What the filter does about it.
  std::string_view fix;          ///< What the chart's author or the user can do.
  bool checks_deferred = false;  ///< It also runs on the hooks that are kept for other events.
  std::vector<Check> checks;
};

/// All rules. Within one pass, they run in this order.
[[nodiscard]] std::span<const Rule> rules();

}  // namespace hookfilter
