#pragma once

#include <string>
#include <vector>

#include "plan/move.hpp"
#include "plan/plan.hpp"
#include "plan/target.hpp"

namespace hookfilter {

struct PlanOptions {
  Event event = Event::install;
  Target target;
  std::vector<Move> moves;
  std::vector<std::string> disabled;  ///< Names of rules.
  bool no_sidecars = false;
  std::string given_namespace;
  bool keeps_generated = false;

  [[nodiscard]] PlanOptions for_event(Event other) const {
    PlanOptions options = *this;
    options.event = other;
    return options;
  }
};

/// The plan that every command is a view of: selected, moved by the user, checked and repaired.
[[nodiscard]] Plan make_plan(const Inventory& inventory, const PlanOptions& options);

/// Adds the findings and warnings of `other`. Each is left once, though a hook has several steps.
void add_findings(Plan& plan, const Plan& other);

}  // namespace hookfilter
