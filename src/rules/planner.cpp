#include "rules/planner.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "plan/select.hpp"
#include "plan/solve.hpp"
#include "plan/stages.hpp"
#include "plan/twins.hpp"
#include "rules/checks.hpp"
#include "rules/order.hpp"
#include "rules/rule.hpp"

namespace hookfilter {
namespace {

/// The end of the table for a check that belongs to no rule.
auto find_rule(std::string_view name) { return std::ranges::find(rules(), name, &Rule::name); }

std::vector<const Check*> checks_for(const Target& target) {
  std::vector<const Check*> all;
  all.reserve(target.checks.size() + checks::common().size());
  for (const Check& check : target.checks) {
    all.push_back(&check);
  }
  for (const Check& check : checks::common()) {
    if (!holds(target.omits, *check.run.target<CheckFunction>())) {
      all.push_back(&check);
    }
  }
  std::ranges::stable_sort(all, {}, [](const Check* check) { return find_rule(check->rule); });
  return all;
}

/// Follows what has brought each step ahead, to the object that needs them all.
void trace_origins(Plan& plan) {
  std::unordered_map<const Item*, const Item*> origins;
  // A step comes before the one that has brought it ahead, so that one's origin is known by then.
  std::for_each(plan.steps.rbegin(), plan.steps.rend(), [&](const Step& step) {
    if (step.cause) {
      const auto known = origins.find(step.cause->item);
      const Item* origin = known == origins.end() ? step.cause->item : known->second;
      origins[step.item] = origin;
    }
  });
  for (Finding& finding : plan.findings) {
    const auto origin = origins.find(finding.item);
    finding.origin = origin == origins.end() ? finding.item : origin->second;
  }
}

/// Makes the plan of one event. It applies `--ignore` and `--disable` for all checks.
class Planner {
 public:
  /// A deferred plan holds the hooks that the target runs at a later event.
  Planner(const PlanOptions& options, bool is_deferred)
      : options_(options), checks_(checks_for(options.target)), disabled_(options.disabled) {
    for (const Rule& rule : rules()) {
      if (is_deferred && !rule.checks_deferred) {
        disabled_.emplace_back(rule.name);
      }
    }
  }

  /// What the event takes, in Helm's order but for the user's moves.
  [[nodiscard]] Plan draft(const Inventory& inventory, Event event,
                           std::span<const Move> moves) const {
    Plan plan = select(inventory, event, options_.target);
    plan.no_sidecars = options_.no_sidecars;
    plan.given_namespace = options_.given_namespace;
    plan.keeps_generated = options_.keeps_generated;
    apply_moves(plan, moves);
    adopt(plan);
    const std::size_t count = plan.steps.size();
    merge_twins(plan);
    if (plan.steps.size() < count) {
      adopt(plan);
    }
    tidy_omissions(plan);
    return plan;
  }

  /// `plan_later_events` is called once the steps have their places.
  void finish(Plan& plan, const std::function<void()>& plan_later_events = [] {}) const {
    if (run(Pass::contents, plan)) {
      adopt(plan);
    }
    const Requirements requirements = requirements_of(
        plan, [&](std::string_view rule, const Item& item) { return is_off(rule, item); });
    const Verdict before = verify(plan, requirements);
    solve(plan, requirements);
    if (plan.target.translate) {
      plan.target.translate(plan);
    }
    plan_later_events();
    run(Pass::lifetime, plan);
    run(Pass::text, plan);
    list_steps(plan);  // Names and lifetimes have a bearing on the order within a wave.
    run(Pass::review, plan);

    const Verdict after = verify(plan, requirements);
    for (Step& step : plan.steps) {
      step.is_stuck |= step.id < requirements.steps && after.is_stuck[step.id];
    }
    for (Finding& finding : order_findings(plan, before, after)) {
      if (!is_off(finding.rule, *finding.item)) {
        plan.findings.push_back(std::move(finding));
      }
    }
    trace_origins(plan);
    std::ranges::stable_sort(plan.findings, {},
                             [](const Finding& finding) { return find_rule(finding.rule); });
  }

 private:
  [[nodiscard]] bool is_off(std::string_view rule, const Item& item) const {
    return holds(disabled_, rule) || holds(item.ignored, rule);
  }

  /// Lets the target read the steps, and puts them in order.
  void adopt(Plan& plan) const {
    if (plan.target.adopt) {
      plan.target.adopt(plan);
    }
    for (Step& step : plan.steps) {
      // Only that rule rewrites an author's wave, so without it the object cannot move.
      if (step.authors_wave && !step.is_fixed() && is_off("author-wave", *step.item)) {
        step.placement = Placement::author;
        step.reach.obstacle = "keeps the sync wave that the chart gives it";
      }
    }
    arrange(plan);
  }

  /// Returns whether a check has asked for a change.
  bool run(Pass pass, Plan& plan) const {
    bool has_changed = false;
    for (const Check* check : checks_) {
      if (check->pass == pass && !holds(disabled_, check->rule)) {
        Outcome outcome([&](const Item& item) {
          return is_off(check->rule, item) || (check->is_once && item.was_filtered());
        });
        check->run(plan, outcome);
        has_changed |= std::move(outcome).apply_to(plan, check->rule);
      }
    }
    return has_changed;
  }

  const PlanOptions& options_;
  std::vector<const Check*> checks_;
  std::vector<std::string> disabled_;
};

bool has_hooks(const Inventory& inventory, Event event) {
  return std::ranges::any_of(inventory.items, [&](const Item& item) {
    return item.hook && (item.hook->lists(event) || item.was_filtered());
  });
}

bool covers(Event event, Event other) {
  return event == other ||
         (event == Event::sync && (other == Event::install || other == Event::upgrade));
}

}  // namespace

Plan make_plan(const Inventory& inventory, const PlanOptions& options) {
  const Planner planner(options, false);
  Plan plan = planner.draft(inventory, options.event, options.moves);

  // The user's moves are about the chosen event; only a drop holds for the others too.
  std::vector<Move> drops = options.moves;
  std::erase_if(drops, [](const Move& move) { return move.phase.has_value(); });
  Plan later_findings;
  planner.finish(plan, [&] {
    for (const Event event : options.target.defers) {
      if (!deploys(options.event) || covers(options.event, event) || !has_hooks(inventory, event)) {
        continue;
      }
      const Planner later(options, true);
      Plan other = later.draft(inventory, event, drops);
      other.warnings.clear();
      if (options.target.hand_on) {
        options.target.hand_on(plan, other);
        arrange(other);
      }
      later.finish(other);
      add_findings(later_findings, other);
      defer(plan, std::move(other));
    }
    tidy_omissions(plan);
  });
  // What does not get through this event is not repaired by its place in a later one.
  std::unordered_set<const Item*> stuck;
  for (const Step& step : plan.steps) {
    stuck.insert(step.is_stuck ? step.item : nullptr);
  }
  std::erase_if(later_findings.findings, [&](const Finding& finding) {
    return finding.rule == "late-dependency" && !finding.is_open() && stuck.contains(finding.item);
  });
  add_findings(plan, later_findings);
  return plan;
}

void add_findings(Plan& plan, const Plan& other) {
  const std::unordered_set<std::string> warned(plan.warnings.begin(), plan.warnings.end());
  for (const std::string& warning : other.warnings) {
    if (!warned.contains(warning)) {
      plan.warnings.push_back(warning);
    }
  }
  std::vector<Finding> all = std::exchange(plan.findings, {});
  all.insert(all.end(), other.findings.begin(), other.findings.end());
  std::unordered_map<const Item*, std::unordered_set<std::string>> said;
  for (const Finding& finding : all) {
    if (said[finding.item].insert(finding.message + join(finding.evidence, "")).second) {
      plan.findings.push_back(finding);
    }
  }
}

}  // namespace hookfilter
