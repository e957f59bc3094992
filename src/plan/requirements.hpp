#pragma once

#include <functional>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// A step's id, or from `Requirements::steps` on, a group.
using Vertex = std::size_t;

/// A dependency as it holds between the steps of one plan.
struct Requirement {
  Vertex user = 0;
  Vertex needed = 0;
  Reason reason = Reason::uses;
  Strength strength = Strength::seen;
  Until until = Until::ready;
  Gate gate = Gate::finish;
  bool is_met_already = false;         ///< By the last version. The target wants the order anyway.
  const Dependency* source = nullptr;  ///< nullptr for what follows from Helm's order.
};

/// The tasks of one chart that Helm runs at one event. They are in Helm's order, except that each
/// follows those that it cannot do without.
struct TaskRun {
  Event event = Event::install;
  std::vector<StepId> tasks;
};

/// What solve() is to meet, and verify() to check.
struct Requirements {
  std::size_t steps = 0;
  std::size_t vertices = 0;
  std::vector<Requirement> all;
  std::vector<TaskRun> runs;
};

/// Whether a rule is turned off for an object.
using IsOff = std::function<bool(std::string_view rule, const Item&)>;

/// Finds the steps that the inventory's dependencies mean in `draft`, which has Helm's order. What
/// the cluster has from an earlier event is required only to keep its place before its user.
[[nodiscard]] Requirements requirements_of(const Plan& draft, const IsOff& is_off);

/// Adds what Helm's order promises a task: the earlier tasks have completed, and a post task finds
/// whatever it may call.
void add_helm_order(const Plan& draft, const IsOff& is_off, Requirements& requirements);

}  // namespace hookfilter
