// The rule about an object that needs one which comes later.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/durable.hpp"
#include "rules/moves.hpp"
#include "rules/waits.hpp"

namespace hookfilter::checks {
namespace {

bool is_in_main_for_good(const Step& step) {
  return step.object().spec.is_workload() && step.is_lasting() && step.phase == Phase::main;
}

bool has_given_needs(const Plan& plan) {
  return std::ranges::find(plan.edges, Reason::needs, &Edge::why) != plan.edges.end();
}

bool is_late(const Plan& plan, const Step& needed, const Step& user) {
  const bool is_for_helm = plan.consumer.runs_helm_hooks();
  // Helm has no setup phase, and sorts the hooks of one wave by name.
  const bool waves_mislead =
      is_for_helm && (needed.object().is_namespace() || user.object().spec.is_token);
  if (waves_mislead ? under_helm::moment_of(needed) <= under_helm::moment_of(user)
                    : needed.wave <= user.wave) {
    return false;
  }
  // During a delete the ordinary objects exist already, so only a hook of the same phase can come
  // too late.
  if (!deploys(user.event)) {
    return needed.phase == user.phase;
  }
  // Under Helm an upgrade finds the ordinary objects of the previous release.
  return !is_for_helm || user.event == Event::install || !needed.is_lasting();
}

/// Adds an edge for each need that is late. Users must be given in the plan's order.
class Needs {
 public:
  explicit Needs(const Plan& plan) : plan_(plan), outcome_(plan), index_(plan) {}

  void bring_forward(const Step& user) {
    // Which step serves a user depends on its phase, so each phase follows the links anew.
    UseWalk& walk = walks_.try_emplace(user.phase, *plan_.inventory).first->second;
    for (const Use& use : walk.next(*user.item)) {
      const Step* needed = use.optional ? nullptr : index_.serving(user.phase, use.identity);
      // RBAC that a hook lends to a task is no need of a workload that shares its account.
      if (needed == nullptr ||
          (is_in_main_for_good(user) && (use.granted || !needed->item->hook))) {
        continue;
      }
      if (is_late(plan_, *needed, user)) {
        bring_forward(*needed, user);
      } else if (user.object().spec.is_token && needed->wave == user.wave) {
        // Kubernetes deletes a token that is even a moment ahead of its account.
        outcome_.change(Edge{needed->id, user.id, Until::applied, Strength::seen, Reason::uses});
      }
    }
  }

  Outcome take() { return std::move(outcome_); }

 private:
  void bring_forward(const Step& needed, const Step& user) {
    // Where each phase has its own steps, the support stays for the tasks of its own.
    const bool is_copied = needed.phase != user.phase && needed.item->role == Role::support &&
                           plan_.consumer.delivery == Delivery::by_phase;
    const std::pair key{needed.id, is_copied ? user.phase : needed.phase};
    if (brought_.contains(key)) {
      return;
    }
    std::string message = fmt::format("needs {}, which comes later", needed.label());
    // As a pre hook, Helm would delete it under the workload.
    const bool would_vanish = is_in_main_for_good(user) &&
                              (needed.object().may_hold_data() || needed.policy().on_success);
    if (would_vanish || !can_come_first(plan_, needed, user)) {
      report(needed, user, std::move(message), "");
      return;
    }
    brought_.insert(key);
    report(needed, user, std::move(message), "that now comes first");
    Edge edge = edge_of_use(needed, user);
    if (is_in_main_for_good(user)) {
      edge.until = Until::ready;  // Not in main: Helm refuses to adopt the old hook.
    }
    edge.first = is_copied ? outcome_.add(needed) : needed.id;
    outcome_.change(edge);
    outcome_.change(edits::Float{edge.first});
  }

  void report(const Step& needed, const Step& user, std::string message, std::string repair) {
    outcome_.warn(*user.item, std::move(message), std::move(repair));
    if (needed.object().may_hold_data()) {
      outcome_.advise(kCreateBeforehand);
    }
  }

  const Plan& plan_;
  Outcome outcome_;
  StepIndex index_;
  std::map<Phase, UseWalk> walks_;
  std::set<std::pair<StepId, Phase>> brought_;
};

template <class IsUser>
Outcome bring_needs_forward(const Plan& plan, IsUser is_user) {
  const auto is_heeded = [&](const Step& step) {
    return is_user(step) && !step.item->ignores("late-dependency");
  };
  if (std::ranges::none_of(plan.steps, is_heeded)) {
    return Outcome(plan);
  }
  Needs needs(plan);
  for (const Step& step : plan.steps) {
    if (is_heeded(step)) {
      needs.bring_forward(step);
    }
  }
  return needs.take();
}

}  // namespace

Outcome late_needs_of_workloads(const Plan& plan) {
  return bring_needs_forward(plan, [&](const Step& step) {
    if (is_in_main_for_good(step)) {
      // For the other consumers, durable-hook places what an ordinary workload uses.
      return plan.consumer.runs_helm_hooks() && plan.event == Event::install &&
             holds_back_post(step);
    }
    return step.object().is_user() && (!step.is_lasting() || step.in_hook_phase());
  });
}

// What has just moved ahead may have taken along a workload that the user says it needs.
Outcome late_needs_of_the_needed(const Plan& plan) {
  return has_given_needs(plan) ? late_needs_of_workloads(plan) : Outcome(plan);
}

// The user's needs beat every repair, so they can put an object after a task that uses it.
Outcome late_by_request(const Plan& plan) {
  Outcome outcome(plan);
  if (!has_given_needs(plan)) {
    return outcome;
  }
  const std::vector<const Step*> users = workloads_using(plan);
  const StepIndex index(plan);
  for (const Step& step : plan.steps) {
    const Step* user = users[step.item->identity];
    if (!step.item->needs.empty() && user != nullptr && index.first(step.item->identity) == &step &&
        is_late(plan, step, *user)) {
      outcome.warn(*user->item,
                   fmt::format("uses {}, which its own needs put later", step.label()));
    }
  }
  return outcome;
}

Outcome late_accounts_of_tokens(const Plan& plan) {
  return bring_needs_forward(plan, [](const Step& step) {
    return step.object().spec.is_token && (deploys(step.event) || step.in_hook_phase());
  });
}

// A Namespace is late only if the user has moved it, or under Helm, so nothing can repair it.
Outcome late_namespaces(const Plan& plan) {
  Outcome outcome(plan);
  const auto has_home = [](const Step& step) { return step.item->home.has_value(); };
  if (!deploys(plan.event) || std::ranges::none_of(plan.steps, has_home)) {
    return outcome;
  }
  const StepIndex index(plan);
  std::set<const Step*> reported;
  for (const Step& step : plan.steps) {
    const Step* home = has_home(step) ? index.first(*step.item->home) : nullptr;
    if (home != nullptr && is_late(plan, *home, step) && reported.insert(home).second) {
      outcome.warn(*step.item,
                   fmt::format("is in {}, which comes later; the install fails unless that exists "
                               "beforehand",
                               home->label()));
      outcome.advise(kCreateBeforehand);
    }
  }
  return outcome;
}

Outcome late_unknown_providers(const Plan& plan) {
  Outcome outcome(plan);
  // By namespace and name.
  std::map<std::pair<std::string_view, std::string_view>, const Step*> unknown;
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (plan.may_install() && object.is_of_unknown_kind()) {
      unknown.try_emplace({plan.inventory->release_of(*step.item).ns, object.name}, &step);
    }
  }
  for (const Step& task : plan.steps) {
    for (const std::string_view name : task.item->lacks) {
      const auto found = unknown.find({plan.inventory->release_of(*task.item).ns, name});
      if (task.is_task() && found != unknown.end() && found->second->wave > task.wave) {
        outcome.warn(
            *task.item,
            fmt::format("needs {}, which the input lacks; {} may provide it (a guess from "
                        "its name), and comes later; if so, give that kind a row in `kinds`, "
                        "or add --needs {}",
                        name, found->second->label(),
                        shell_word(task.object().label() + "=" + found->second->label())));
      }
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
