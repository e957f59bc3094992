#include "rules/planner.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "base/text.hpp"
#include "plan/arrange.hpp"
#include "plan/select.hpp"
#include "plan/twins.hpp"
#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "rules/moves.hpp"
#include "rules/needs.hpp"
#include "rules/protection.hpp"
#include "rules/rule.hpp"

namespace hookfilter {
namespace {

/// Without the rule that rewrites an author's sync wave, the objects that have one cannot move.
void fix_authors_waves(Plan& plan, bool is_disabled) {
  for (Step& step : plan.steps) {
    if ((is_disabled || step.item->ignores("author-wave")) && !step.is_fixed() &&
        under_argo::authors_wave(step, plan.consumer)) {
      step.placement = Placement::author;
    }
  }
}

Plan draft(const Inventory& inventory, Event event, const PlanOptions& options,
           std::span<const Move> moves) {
  Plan plan = select(inventory, event, options.consumer);
  plan.no_sidecars = options.no_sidecars;
  apply_moves(plan, moves);
  arrange(plan);
  const std::size_t count = plan.steps.size();
  merge_twins(plan);
  fix_authors_waves(plan, holds(options.disabled, "author-wave"));
  if (plan.steps.size() < count) {
    arrange(plan);
  }
  tidy_omissions(plan);
  return plan;
}

/// What was done to get a task running is no repair if the task still lacks something.
void withdraw_hollow_repairs(std::vector<Finding>& findings) {
  constexpr auto kLacks = std::to_array<std::string_view>(
      {"late-dependency", "late-service", "late-task", "missing-dependency"});
  std::unordered_set<const Item*> stuck;
  for (const Finding& finding : findings) {
    if (holds(kLacks, finding.rule) && finding.is_open()) {
      stuck.insert(finding.item);
    }
  }
  for (Finding& finding : findings) {
    const bool gets_it_running = finding.rule == "wait-deadlock" || finding.rule == "task-order" ||
                                 holds(kLacks, finding.rule);
    if (gets_it_running && !finding.repair.empty() && stuck.contains(finding.item)) {
      finding.message +=
          "; " + std::exchange(finding.repair, {}) + ", but it still lacks something";
    }
  }
}

/// Follows the edges that have brought steps ahead, to the object that needs them all.
void trace_origins(Plan& plan) {
  std::unordered_map<const Item*, const Item*> origins;
  // A step comes before the one that has brought it ahead, so that one's origin is known by then.
  std::for_each(plan.steps.rbegin(), plan.steps.rend(), [&](const Step& step) {
    if (step.cause) {
      const auto known = origins.find(step.cause->then);
      const Item* origin = known == origins.end() ? step.cause->then : known->second;
      origins[step.item] = origin;
    }
  });
  for (Finding& finding : plan.findings) {
    const auto origin = origins.find(finding.item);
    finding.origin = origin == origins.end() ? finding.item : origin->second;
  }
}

void run_rules(Plan& plan, const PlanOptions& options, bool is_deferred) {
  for (const Pass pass : kPasses) {
    for (const Rule& rule : rules()) {
      const bool is_on =
          (rule.checks_deferred || !is_deferred) && !holds(options.disabled, rule.name);
      for (const Check& check : rule.checks) {
        if (is_on && check.pass == pass) {
          check.run(plan).apply_to(plan, rule.name, rule.fix);
        }
      }
    }
    // These are not in the table of rules, because nothing may turn them off.
    if (pass == Pass::contents) {
      bring_needed_ahead(plan).apply_to(plan, {}, {});
    } else if (pass == Pass::tasks) {
      take_support_along(plan).apply_to(plan, {}, {});
    } else if (pass == Pass::needs) {
      postpone_the_needy(plan).apply_to(plan, "unmet-need", {});
    } else if (pass == Pass::text) {
      protect_from_deletion(plan).apply_to(plan, {}, {});
    }
  }
  withdraw_hollow_repairs(plan.findings);
  trace_origins(plan);
  std::ranges::stable_sort(plan.findings, {}, [](const Finding& finding) {
    return std::ranges::find(rules(), finding.rule, &Rule::name);
  });
}

bool has_hooks(const Inventory& inventory, Event event) {
  return std::ranges::any_of(inventory.items, [&](const Item& item) {
    return item.hook && (item.hook->lists(event) || item.was_filtered());
  });
}

bool covers(Event event, Event other) {
  return event == other ||
         (event == Event::sync && (other == Event::install || other == Event::upgrade));
}

/// Whether the post phase cannot start until a workload of main is ready.
bool post_awaits_workloads(const Plan& plan) {
  return std::ranges::any_of(plan.steps, [](const Step& step) {
    return step.phase == Phase::post &&
           std::ranges::any_of(step.preconditions, [](const Precondition& precondition) {
             return precondition.first->object.spec.is_workload() && !precondition.first->is_task();
           });
  });
}

/// The findings about tasks that a rule has made ordinary for Helm, and that keep their names.
/// Every upgrade that changes such a Job would fail.
std::vector<Finding> unupgradable_tasks(const Plan& plan) {
  std::unordered_set<const Item*> tasks;
  for (const Step& step : plan.steps) {
    if (step.is_task() && step.moved && !step.is_fixed() && step.new_name.empty() &&
        under_helm::becomes_ordinary(step, plan.consumer)) {
      tasks.insert(step.item);
    }
  }
  std::vector<Finding> findings;
  for (const Finding& finding : plan.findings) {
    if (finding.rule == "immutable-job" && tasks.contains(finding.item)) {
      findings.push_back(finding);
      findings.back().message += "; so it stays a hook";
    }
  }
  return findings;
}

/// `hooks` are the findings about the tasks that have to stay hooks.
Plan plan_with(const Inventory& inventory, const PlanOptions& options, std::vector<Finding> hooks) {
  Plan plan = draft(inventory, options.event, options, options.moves);
  std::unordered_set<const Item*> staying;
  std::ranges::transform(hooks, std::inserter(staying, staying.end()), &Finding::item);
  for (Step& step : plan.steps) {
    step.placement = staying.contains(step.item) ? Placement::author : step.placement;
  }
  plan.findings = hooks;

  // The user's moves are about the chosen event; only a drop holds for the others too.
  std::vector<Move> drops = options.moves;
  std::erase_if(drops, [](const Move& move) { return move.phase.has_value(); });
  Plan later_findings;
  for (const Event event : options.consumer.defers) {
    if (deploys(options.event) && !covers(options.event, event) && has_hooks(inventory, event)) {
      Plan other = draft(inventory, event, options, drops);
      other.warnings.clear();
      run_rules(other, options, true);
      add_findings(later_findings, other);
      defer(plan, std::move(other));
    }
  }

  run_rules(plan, options, false);
  if (!options.consumer.waits_for_workloads && post_awaits_workloads(plan)) {
    PlanOptions waiting = options;  // It does wait now, so a deadlock has become possible.
    waiting.consumer.waits_for_workloads = true;
    return plan_with(inventory, waiting, std::move(hooks));
  }
  if (const std::vector<Finding> more = unupgradable_tasks(plan); !more.empty()) {
    hooks.insert(hooks.end(), more.begin(), more.end());
    return plan_with(inventory, options, std::move(hooks));
  }
  add_findings(plan, later_findings);
  under_helm::drop_replaced_runs(plan);
  tidy_omissions(plan);
  return plan;
}

}  // namespace

Plan make_plan(const Inventory& inventory, const PlanOptions& options) {
  return plan_with(inventory, options, {});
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
  std::unordered_map<const Item*, std::unordered_set<std::string_view>> said;
  for (const Finding& finding : all) {
    if (said[finding.item].insert(finding.message).second) {
      plan.findings.push_back(finding);
    }
  }
}

}  // namespace hookfilter
