// Rules about hooks that must outlive their event.

#include "rules/lifetime/durable.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "plan/index.hpp"
#include "rules/checks.hpp"
#include "rules/lifetime/recreation.hpp"

namespace hookfilter {

namespace {

/// The durable hooks whose lifetime is ours to decide.
std::vector<const Step*> durable_steps(const Plan& plan) {
  std::vector<const Step*> steps;
  if (!deploys(plan.event)) {
    return steps;
  }
  for (const Step& step : plan.steps) {
    if (step.item->role == Role::durable && step.lifetime != Lifetime::release &&
        !step.runs_as_written) {
      steps.push_back(&step);
    }
  }
  return steps;
}

}  // namespace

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
    outcome.change(std::move(step));
  }
}

void keep_durable(const Plan& plan, Outcome& outcome,
                  const std::function<bool(const Item&)>& stays_hook) {
  std::vector<bool> seen(plan.inventory->identities());
  for (const Step* step : durable_steps(plan)) {
    if (seen[step->item->identity]) {
      outcome.change(edits::Remove{step->id});  // An ordinary object comes once.
    } else if (stays_hook(*step->item)) {
      outcome.change(edits::SetLifetime{step->id, Lifetime::event});
    } else if (plan.target.creates_once && plan.is_reapplied() && step->object().holds_values() &&
               values_of(step->object()) == Values::blank) {
      outcome.change(edits::SetLifetime{step->id, Lifetime::create_once});  // A task fills it in.
    } else {
      outcome.change(edits::SetLifetime{step->id, Lifetime::forever});
    }
    seen[step->item->identity] = true;
  }
}

bool is_install_only_secret(const Item& item) {
  return item.role == Role::durable && !item.given_role && item.object.is_secret() &&
         item.as_hook().is_install_only();
}

bool may_rotate(const Item& item) {
  return is_install_only_secret(item) && values_of(item.object) != Values::none;
}

namespace checks {
namespace {

/// Whether its author has Helm delete it, and only its unknown kind speaks against that.
bool is_kept_in_doubt(const Item& item) {
  return item.object.may_hold_data() && !item.object.holds_data() && !item.given_role &&
         item.as_hook().policy.on_success;
}

void report_remaining_hook(const Step& step, Outcome& outcome) {
  const Item& item = *step.item;
  if (item.as_hook().policy.on_success) {
    outcome.report(item, {.message = "would be deleted after each sync",
                          .evidence = {"It has hook-succeeded, though a workload uses it."},
                          .repair = std::string(kSpared)});
  } else {
    outcome.report(item, {.severity = Severity::note,
                          .message = "stays a hook",
                          .evidence = {"Each sync deletes it and creates it again."},
                          .fixes = {fixes::flag("To keep it instead", "--role", "durable")}});
  }
}

}  // namespace

void carry_durable_hooks(const Plan& plan, Outcome& outcome) {
  carry_over(plan, outcome, std::not_fn(is_install_only_secret));
}

void keep_durable_hooks(const Plan& plan, Outcome& outcome) {
  keep_durable(plan, outcome, [](const Item& /*item*/) { return false; });
}

// Such a claim may never bind, so it must not hold back main.
void place_unused_claims(const Plan& plan, Outcome& outcome) {
  std::vector<const Step*> claims = durable_steps(plan);
  std::erase_if(claims, [](const Step* step) {
    return !step->object().is_claim() || !step->in_hook_phase() || step->is_fixed();
  });
  if (claims.empty() || !plan.target.waits_for_workloads) {
    return;
  }
  const std::vector<const Step*> users = workloads_using(plan);
  for (const Step* claim : claims) {
    if (users[claim->item->identity] == nullptr) {
      outcome.change(edits::Join{claim->id, Phase::main});
    }
  }
}

void report_durable_hooks(const Plan& plan, Outcome& outcome) {
  const std::vector<const Step*> steps = durable_steps(plan);
  const auto recreation = plan.is_reapplied() && !steps.empty()
                              ? std::optional<Recreation>(*plan.inventory)
                              : std::nullopt;
  for (const Step* step : steps) {
    const Item& item = *step->item;
    const bool is_carried = !item.as_hook().lists(plan.event);
    if (is_kept_in_doubt(item)) {
      outcome.report(item, {.message = "would be deleted, and may hold data",
                            .evidence = {"It has hook-succeeded, and its kind is not known."},
                            .repair = "it stays",
                            .fixes = {fixes::flag("If it holds none", "--role", "support")},
                            .is_mild = true,
                            .is_guess = true});
      continue;
    }
    if (item.given_role || plan.target.upkeep == Upkeep::none ||
        (is_carried && follows_install(plan.event) && is_install_only_secret(item))) {
      continue;
    }
    if (!step->is_lasting()) {
      report_remaining_hook(*step, outcome);
    } else if (plan.is_reapplied()) {
      const bool is_harmless = !recreation->harms(item) && !item.as_hook().policy.on_success;
      outcome.report(item, {.message = "would be deleted at each sync",
                            .evidence = {"It must outlive its event, but a sync re-creates hooks."},
                            .repair = "it is an ordinary object",
                            // For that, `install-only` names the worse fault.
                            .is_mild = is_harmless || may_rotate(item)});
    } else if (is_carried && !step->is_fixed()) {
      outcome.report(item, {.message = "would be pruned",
                            .evidence = {"It must outlive its event, and is no hook of this one."},
                            .repair = "it stays in the output"});
    } else if (step->placement == Placement::repair) {
      outcome.report(item, {.message = "would hold up its wave",
                            .evidence = {"No Pod of that wave mounts it, so it may never bind."},
                            .repair = "it comes with the ordinary objects"});
    }
  }
}

}  // namespace checks
}  // namespace hookfilter
