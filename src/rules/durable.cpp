// Rules about hooks that must outlive their event.

#include "rules/durable.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "plan/under_argo.hpp"
#include "plan/uses.hpp"
#include "rules/checks.hpp"
#include "rules/moves.hpp"
#include "rules/recreation.hpp"

namespace hookfilter {

void carry_over(const Plan& plan, Outcome& outcome,
                const std::function<bool(const Item&)>& wanted) {
  if (!follows_install(plan.event)) {
    return;
  }
  std::vector<bool> present(plan.inventory->identities());
  for (const Step& step : plan.steps) {
    present[step.item->identity] = true;
  }
  for (const Omission& omission : plan.omitted) {
    const Item& item = *omission.item;
    if (item.role != Role::durable || omission.by_user() || present[item.identity] ||
        !item.as_hook().lists_install_or_upgrade() || !wanted(item)) {
      continue;
    }
    present[item.identity] = true;
    const Hook& hook = item.as_hook();
    const bool is_pre =
        hook.lists({Event::install, Phase::pre}) || hook.lists({Event::upgrade, Phase::pre});
    const Phase phase = is_pre ? Phase::main : Phase::post;
    Step step = step_for(item, plan.event, item.object.is_setup() ? Phase::setup : phase);
    step.lifetime = Lifetime::forever;
    outcome.add(std::move(step));
  }
}

bool is_install_only_secret(const Item& item) {
  return item.role == Role::durable && !item.given_role && item.object.is_secret() &&
         item.as_hook().is_install_only();
}

std::vector<const Step*> workloads_using(const Plan& plan) {
  std::vector<const Step*> workloads;
  for (const Step& step : plan.steps) {
    if (step.object().spec.is_workload()) {
      workloads.push_back(&step);
    }
  }
  return first_users(*plan.inventory, workloads);
}

namespace checks {
namespace {

constexpr std::string_view kIsLate = "is not in the wave where a tool that waits needs it";
constexpr std::string_view kComesInTime = "it comes with its first user";

/// The durable hooks whose lifetime is ours to decide.
std::vector<const Step*> durable_steps(const Plan& plan) {
  std::vector<const Step*> steps;
  if (plan.consumer.runs_helm_hooks() || !deploys(plan.event)) {
    return steps;
  }
  for (const Step& step : plan.steps) {
    if (step.item->role == Role::durable && step.lifetime != Lifetime::release &&
        !under_argo::runs_as_written(step, plan.consumer) && !step.item->ignores("durable-hook")) {
      steps.push_back(&step);
    }
  }
  return steps;
}

/// Only Argo CD can be left a durable hook as a hook.
std::optional<Recreation> recreation_in(const Plan& plan) {
  return plan.consumer.runs_argo_hooks() ? std::optional<Recreation>(*plan.inventory)
                                         : std::nullopt;
}

/// Whether its author has Helm delete it, and only its unknown kind speaks against that.
bool is_kept_in_doubt(const Item& item) {
  return item.object.may_hold_data() && !item.object.holds_data() && !item.given_role &&
         !item.was_filtered() && item.as_hook().policy.on_success;
}

void report_remaining_hook(const Step& step, Outcome& outcome) {
  const Item& item = *step.item;
  if (item.as_hook().policy.on_success) {
    outcome.warn(item, "is deleted after each sync, though a workload uses it",
                 "it is deleted only before it is created again");
  } else if (step.moved && !step.is_fixed()) {
    outcome.warn(item, std::string(kIsLate), std::string(kComesInTime));
  } else {
    outcome.note(item, fmt::format("stays a hook, which each sync deletes and creates again; "
                                   "--role {} makes it an ordinary object",
                                   shell_word(item.object.label() + "=durable")));
  }
}

}  // namespace

Outcome carry_durable_hooks(const Plan& plan) {
  Outcome outcome(plan);
  if (plan.consumer.runs_helm_hooks() || !follows_install(plan.event)) {
    return outcome;
  }
  const std::optional<Recreation> recreation = recreation_in(plan);
  carry_over(plan, outcome, [&](const Item& item) {
    // Argo CD prunes no hook, and would empty this one without running the task that fills it in.
    const bool is_better_left =
        recreation && recreation->is_filled_in(item) && !recreation->harms(item);
    return !is_install_only_secret(item) && !item.ignores("durable-hook") && !is_better_left;
  });
  return outcome;
}

Outcome keep_durable_hooks(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<const Step*> steps = durable_steps(plan);
  const std::optional<Recreation> recreation = recreation_in(plan);
  std::vector<bool> seen(plan.inventory->identities());
  for (const Step* step : steps) {
    if (seen[step->item->identity]) {
      outcome.change(edits::Remove{step->id});  // An ordinary object comes once.
    } else if (recreation && !step->item->was_filtered() && !recreation->harms(*step->item)) {
      outcome.change(edits::SetLifetime{step->id, Lifetime::event});
    } else if (plan.consumer.creates_once && plan.is_reapplied() && !step->item->was_filtered() &&
               step->object().holds_values() && values_of(step->object()) == Values::blank) {
      outcome.change(edits::SetLifetime{step->id, Lifetime::create_once});  // A task fills it in.
    } else {
      outcome.change(edits::SetLifetime{step->id, Lifetime::forever});
    }
    seen[step->item->identity] = true;
  }
  return outcome;
}

Outcome place_durable_hooks(const Plan& plan) {
  Outcome outcome(plan);
  const std::vector<const Step*> steps = durable_steps(plan);
  if (steps.empty() || !plan.consumer.waits_for_workloads) {
    return outcome;
  }
  const std::vector<const Step*> users = workloads_using(plan);
  for (const Step* step : steps) {
    const Step* user = users[step->item->identity];
    const bool is_claim = step->object().is_claim();
    if (step->is_fixed() || step->phase == Phase::setup) {
      continue;
    }
    if (user == nullptr || user->phase == Phase::setup) {
      if (is_claim && step->phase != Phase::main) {
        outcome.change(edits::Join{step->id, Phase::main});
      }
    } else if (is_claim) {
      // A consumer that waits for a claim before its first user has started may wait forever.
      outcome.change(edits::Float{step->id, step->wave != user->wave});
      outcome.change(edge_of_use(*step, *user));
    } else if (step->wave > user->wave) {
      outcome.change(edge_of_use(*step, *user));
    }
  }
  return outcome;
}

Outcome report_durable_hooks(const Plan& plan) {
  Outcome outcome(plan);
  for (const Step& step : plan.steps) {
    if (plan.consumer.runs_helm_hooks() && step.item->given_role == Role::durable &&
        step.in_hook_phase()) {
      outcome.warn(*step.item, fmt::format("has the role durable, but Helm still treats it as a "
                                           "hook; --move {} makes it an ordinary object",
                                           shell_word(step.object().label() + "=main")));
    }
  }
  const std::vector<const Step*> steps = durable_steps(plan);
  const auto recreation = plan.is_reapplied() && !steps.empty()
                              ? std::optional<Recreation>(*plan.inventory)
                              : std::nullopt;
  for (const Step* step : steps) {
    const Item& item = *step->item;
    const bool is_carried = !item.as_hook().lists(plan.event);
    if (is_kept_in_doubt(item)) {
      outcome.warn(item, "is of a kind that may hold data, and a hook gets deleted",
                   fmt::format("it stays; if it holds none, say so with --role {}",
                               shell_word(item.object.label() + "=support")));
      outcome.mark_mild_if(true);
      continue;
    }
    if (item.was_filtered() || item.given_role || plan.consumer.upkeep == Upkeep::none ||
        (is_carried && follows_install(plan.event) && is_install_only_secret(item))) {
      continue;
    }
    if (!step->is_lasting()) {
      report_remaining_hook(*step, outcome);
    } else if (plan.is_reapplied()) {
      outcome.warn(item,
                   "must outlive its event, but a tool that syncs re-creates a hook at each sync",
                   "it is an ordinary object");
      outcome.mark_mild_if(!recreation->harms(item) && !item.as_hook().policy.on_success);
    } else if (is_carried && !step->is_fixed()) {
      outcome.warn(item, "must outlive its event, but a pruning tool deletes what an output lacks",
                   "it stays in the output");
    } else if (step->moved && !step->is_fixed()) {
      outcome.warn(item, std::string(kIsLate), std::string(kComesInTime));
    }
  }
  return outcome;
}

}  // namespace checks
}  // namespace hookfilter
