#include "rules/planner.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "plan/order.hpp"
#include "plan/select.hpp"
#include "plan/twins.hpp"
#include "rules/rule.hpp"

namespace hookfilter {
namespace {

Plan draft(const Inventory& inventory, Event event, const Consumer& consumer,
           std::span<const Move> moves) {
  Plan plan = select(inventory, event, consumer);
  apply_moves(plan, moves, consumer);
  arrange(plan);
  merge_twins(plan, consumer);
  arrange(plan);
  tidy_omissions(plan);
  return plan;
}

void run_rules(Plan& plan, const PlanOptions& options, bool is_deferred) {
  for (const Rule& rule : rules()) {
    if ((rule.checks_deferred || !is_deferred) && !holds(options.disabled, rule.name)) {
      Context context{plan, options.consumer, rule};
      rule.run(context);
    }
  }
}

/// This is no rule, because nothing may turn it off.
void keep_moved_data(Plan& plan) {
  for (Step& step : plan.steps) {
    step.durable |=
        step.moved && step.item->hook && step.object().holds_data() && deploys(step.event);
  }
}

bool has_hooks(const Inventory& inventory, Event event) {
  return std::ranges::any_of(inventory.items, [&](const Item& item) {
    return item.hook && (item.hook->lists(event) || item.is_settled());
  });
}

bool covers(Event event, Event other) {
  return event == other ||
         (event == Event::sync && (other == Event::install || other == Event::upgrade));
}

}  // namespace

Plan make_plan(const Inventory& inventory, const PlanOptions& options) {
  Plan plan = draft(inventory, options.event, options.consumer, options.moves);

  // The user's moves are about the chosen event; only a drop holds for the others too.
  std::vector<Move> drops = options.moves;
  std::erase_if(drops, [](const Move& move) { return move.phase.has_value(); });
  Plan later_findings;
  for (const Event event : options.consumer.defers) {
    if (deploys(options.event) && !covers(options.event, event) && has_hooks(inventory, event)) {
      Plan other = draft(inventory, event, options.consumer, drops);
      other.warnings.clear();
      run_rules(other, options, true);
      add_findings(later_findings, other);
      defer(plan, std::move(other), options.consumer);
    }
  }

  run_rules(plan, options, false);
  keep_moved_data(plan);
  add_findings(plan, later_findings);
  tidy_omissions(plan);
  return plan;
}

void add_findings(Plan& plan, const Plan& other) {
  for (const std::string& warning : other.warnings) {
    if (!holds(plan.warnings, warning)) {
      plan.warnings.push_back(warning);
    }
  }
  std::vector<Finding> all = std::exchange(plan.findings, {});
  all.insert(all.end(), other.findings.begin(), other.findings.end());
  std::unordered_map<const Item*, std::unordered_set<std::string_view>> said;
  for (const Finding& finding : all) {
    if (said[finding.item].insert(finding.message).second) {
      plan.findings.push_back(finding);
    }
  }
}

}  // namespace hookfilter
