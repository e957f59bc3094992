// The rule about an object that needs one which comes later.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/moves.hpp"

namespace hookfilter::checks {
namespace {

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

bool can_come_first(const Plan& plan, const Step& needed, const Step& user) {
  const Behaviour& consumer = plan.consumer;
  if (needed.is_fixed() ||
      (consumer.runs_helm_hooks() && helm_would_delete(*needed.item, user.phase))) {
    return false;
  }
  // Helm gets one main for all events, and the install's plan decides what that holds.
  if (consumer.runs_helm_hooks() && user.phase == Phase::main && user.event != Event::install) {
    return false;
  }
  // Under Helm, or before an author's own PreSync hook, only a hook can precede main.
  const bool hooks_only =
      consumer.runs_helm_hooks() || under_argo::runs_as_own_hook(user, consumer);
  return !hooks_only || user.phase != Phase::pre || !needed.is_lasting();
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
      if (needed == nullptr) {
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
    if (!can_come_first(plan_, needed, user)) {
      outcome_.warn(*user.item, std::move(message));
      return;
    }
    brought_.insert(key);
    outcome_.warn(*user.item, std::move(message), "that now comes first");
    Edge edge = edge_of_use(needed, user);
    edge.first = is_copied ? outcome_.add(needed) : needed.id;
    outcome_.change(edge);
    outcome_.change(edits::Float{edge.first});
  }

  const Plan& plan_;
  Outcome outcome_;
  StepIndex index_;
  std::map<Phase, UseWalk> walks_;
  std::set<std::pair<StepId, Phase>> brought_;
};

template <class IsUser>
Outcome bring_needs_forward(const Plan& plan, IsUser is_user) {
  if (std::ranges::none_of(plan.steps, is_user)) {
    return Outcome(plan);
  }
  Needs needs(plan);
  for (const Step& step : plan.steps) {
    if (is_user(step)) {
      needs.bring_forward(step);
    }
  }
  return needs.take();
}

}  // namespace

Outcome late_needs_of_workloads(const Plan& plan) {
  return bring_needs_forward(plan, [](const Step& step) {
    return step.object().spec.is_workload() && (!step.is_lasting() || step.in_hook_phase());
  });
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
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
