// The rule about hooks that must not see a second event.

#include <fmt/format.h>

#include "plan/index.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/durable.hpp"

namespace hookfilter::checks {
namespace {

/// Whether the consumer either leaves an existing Secret alone, or is sure to delete an absent one.
bool keeps_install_secrets(const Behaviour& consumer) {
  return consumer.creates_once || consumer.upkeep == Upkeep::prunes_install;
}

void report_absent_secrets(const Plan& plan, Outcome& outcome) {
  const std::vector<const Step*> users = workloads_using(plan);
  const StepIndex index(plan);
  for (const Omission& omission : plan.omitted) {
    const Item& item = *omission.item;
    if (omission.by_user() || !is_install_only_secret(item) ||
        index.first(item.identity) != nullptr) {
      continue;
    }
    const Step* user = users[item.identity];
    if (user == nullptr) {
      outcome.warn(item, "is created at install only, so a pruning tool would now delete it");
      continue;
    }
    outcome.report(Severity::error, item,
                   fmt::format("is created at install only, and {0} uses it: left out it may be "
                               "pruned, and kept it may get a new random value; choose with "
                               "--move '{1}=drop' or --move '{1}=pre'",
                               user->label(), item.object.label()));
  }
}

void report_ordinary_tasks(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (step.is_task() && under_helm::becomes_ordinary(step, plan.consumer) &&
        !step.is_placed_by_user() && step.item->as_hook().is_install_only()) {
      outcome.warn(*step.item,
                   "is meant for the install only, but as an ordinary object it runs again at each "
                   "upgrade that changes it");
    }
  }
}

}  // namespace

Outcome keep_install_secrets(const Plan& plan) {
  Outcome outcome(plan);
  if (keeps_install_secrets(plan.consumer)) {
    carry_over(plan, outcome, [](const Item& item) {
      return is_install_only_secret(item) && !item.ignores("install-only");
    });
  }
  return outcome;
}

Outcome install_only(const Plan& plan) {
  Outcome outcome(plan);
  const Behaviour& consumer = plan.consumer;
  if (!deploys(plan.event)) {
    return outcome;
  }
  if (consumer.runs_helm_hooks()) {
    report_ordinary_tasks(plan, outcome);
    return outcome;
  }
  if (follows_install(plan.event) && !keeps_install_secrets(consumer)) {
    report_absent_secrets(plan, outcome);
  }
  for (const Step& step : plan.steps) {
    const Item& item = *step.item;
    if (!item.hook || !item.hook->is_install_only() || step.lifetime == Lifetime::release ||
        item.ignores("install-only")) {
      continue;
    }
    const bool runs_again = item.is_task() && plan.is_reapplied();
    const bool is_rotated =
        is_install_only_secret(item) && (plan.is_reapplied() || follows_install(plan.event));
    const bool is_created_once =
        consumer.creates_once && (runs_again || item.role == Role::durable);
    if (is_created_once) {
      outcome.change(edits::SetLifetime{step.id, Lifetime::create_once});
    }
    if ((runs_again || is_rotated) && consumer.upkeep != Upkeep::none &&
        !step.is_placed_by_user()) {
      outcome.warn(item,
                   runs_again ? "is meant for the install only, but a later sync runs it again"
                              : "is meant for the install only, but is applied again, which "
                                "rotates it if its value is random",
                   is_created_once ? "it is created once" : "");
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
