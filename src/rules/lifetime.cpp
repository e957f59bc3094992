// Rules about hooks that must outlive their event, or must not see a second one.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "plan/index.hpp"
#include "plan/order.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

bool follows_install(Event event) { return event == Event::upgrade || event == Event::rollback; }

/// Takes the durable hooks that the event left out, and that `wanted` accepts, back into the plan.
template <class Wanted>
void carry(Plan& plan, Wanted wanted) {
  if (!follows_install(plan.event)) {
    return;
  }
  std::vector<bool> present(plan.inventory->identities);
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
    const Phase phase = item.object.is_setup() ? Phase::setup : is_pre ? Phase::main : Phase::post;
    plan.steps.push_back(step_for(item, plan.event, phase));
    plan.steps.back().durable = true;
  }
  tidy_omissions(plan);
  arrange(plan);
}

bool is_install_only_secret(const Item& item) {
  return item.role == Role::durable && item.object.is_secret() && item.as_hook().is_install_only();
}

/// For each identity, the earliest workload of the plan that uses it.
std::vector<const Step*> first_users(const Plan& plan) {
  std::vector<const Step*> users(plan.inventory->identities);
  for (const Step& step : plan.steps) {
    if (!step.object().spec.is_workload()) {
      continue;
    }
    for (const Use& use : step.item->uses) {
      users[use.identity] = users[use.identity] == nullptr ? &step : users[use.identity];
    }
  }
  return users;
}

/// Puts a durable hook where a consumer that waits is not held up by it or for it.
void place_durable(Step& step, const Step* user) {
  if (step.pinned || step.item->is_settled() || step.phase() == Phase::setup) {
    return;
  }
  Place place = user == nullptr ? Place{.phase = Phase::main} : user->place;
  const int wave = user == nullptr ? 0 : user->wave;
  const bool is_claim = step.object().is_claim();
  if (is_claim ? step.wave != wave : user != nullptr && step.wave > wave) {
    place.tier = is_claim ? Place::Tier::beside : Place::Tier::ahead;
    move_step(step, place);
  } else if (is_claim && step.in_hook_phase()) {
    place.tier = Place::Tier::beside;  // So that nothing is moved in between the two.
    step.place = place;
  }
}

void report_absent_secrets(Context& context) {
  const std::vector<const Step*> users = first_users(context.plan);
  const StepIndex index(context.plan);
  for (const Omission& omission : context.plan.omitted) {
    const Item& item = *omission.item;
    if (omission.by_user() || !is_install_only_secret(item) ||
        index.first(item.identity) != nullptr) {
      continue;
    }
    const Step* user = users[item.identity];
    if (user == nullptr) {
      context.warn(item, "is created at install only, so a pruning tool would now delete it");
      continue;
    }
    context.report(Severity::error, item,
                   fmt::format("is created at install only, and {0} uses it: left out it may be "
                               "pruned, and kept it may get a new random value; choose with "
                               "--move '{1}=drop' or --move '{1}=pre'",
                               user->label(), item.object.label()));
  }
}

void report_tasks_that_leave_helm(Context& context) {
  for (const Step& step : context.plan.steps) {
    if (step.is_task() && context.leaves_helm(step) && !step.pinned &&
        step.item->as_hook().is_install_only()) {
      context.warn(*step.item,
                   "is meant for the install only, but as an ordinary object it runs again at each "
                   "upgrade that changes it");
    }
  }
}

}  // namespace

void durable_hook(Context& context) {
  Plan& plan = context.plan;
  const Consumer& consumer = context.consumer;
  if (consumer.runs_helm_hooks || !deploys(plan.event)) {
    return;
  }
  carry(plan, [](const Item& item) { return !is_install_only_secret(item); });

  const std::vector<const Step*> users = first_users(plan);
  std::vector<bool> seen(plan.inventory->identities);
  bool found = false;
  for (Step& step : plan.steps) {
    const Item& item = *step.item;
    if (item.role != Role::durable || context.is_authors(step)) {
      continue;
    }
    found = true;
    if (seen[item.identity]) {
      step.item = nullptr;  // An ordinary object comes once, whatever phases it listed.
      continue;
    }
    seen[item.identity] = true;
    step.durable = true;
    if (consumer.waits_for_workloads) {
      place_durable(step, users[item.identity]);
    }
    if (item.is_settled() || !consumer.prunes) {
      continue;
    }
    if (context.is_reapplied()) {
      context.warn(item, "must outlive its event, but a reconciler re-creates a hook at each sync",
                   "it is an ordinary object");
    } else if (!item.hook->lists(plan.event) && !step.pinned) {
      context.warn(item, "must outlive its event, but a pruning tool deletes what an output lacks",
                   "it stays in the output");
    } else if (step.moved && !step.pinned) {
      context.warn(item, "is not in the wave where a consumer that waits needs it",
                   "it comes with its first user");
    }
  }
  if (found) {
    std::erase_if(plan.steps, [](const Step& step) { return step.item == nullptr; });
    arrange(plan);
  }
}

void install_only(Context& context) {
  Plan& plan = context.plan;
  const Consumer& consumer = context.consumer;
  if (!deploys(plan.event)) {
    return;
  }
  if (consumer.runs_helm_hooks) {
    report_tasks_that_leave_helm(context);
    return;
  }
  if (consumer.creates_once || consumer.upgrades_hold_everything) {
    carry(plan, is_install_only_secret);
  } else if (follows_install(plan.event)) {
    report_absent_secrets(context);
  }

  for (Step& step : plan.steps) {
    const Item& item = *step.item;
    if (!item.hook || !item.hook->is_install_only()) {
      continue;
    }
    const bool runs_again = item.is_task() && context.is_reapplied();
    const bool is_rotated =
        is_install_only_secret(item) && (context.is_reapplied() || follows_install(plan.event));
    step.create_once = consumer.creates_once && (runs_again || item.role == Role::durable);
    if ((runs_again || is_rotated) && consumer.prunes && !step.pinned) {
      context.warn(item,
                   runs_again ? "is meant for the install only, but a later sync runs it again"
                              : "is meant for the install only, but is applied again, which "
                                "rotates it if its value is random",
                   step.create_once ? "it is created once" : "");
    }
  }
}

void unsafe_move(Context& context) {
  for (const Item* item : context.plan.unmoved) {
    const std::string label = item->object.label();
    context.report(
        Severity::error, *item,
        item->object.annotation(keys::kHelmHook)
            ? fmt::format("is moved as a hook that Helm deletes, with all that it holds; "
                          "--move {} makes it an ordinary object that Helm keeps",
                          shell_word(label + "=main"))
            : fmt::format(
                  "can come before or after main only as a hook, and the next `helm "
                  "upgrade` would then delete it with all that it holds; instead create it "
                  "yourself, with the annotation helm.sh/resource-policy=keep, and leave it "
                  "out with --move {}",
                  shell_word(label + "=drop")));
  }
}

}  // namespace hookfilter::checks
