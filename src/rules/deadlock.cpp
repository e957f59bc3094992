// Rules that run a task with main because it could never run, or never finish, in its own phase.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "plan/index.hpp"
#include "plan/order.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/signs.hpp"

namespace hookfilter::checks {
namespace {

/// Moves `tasks` to main, and the post hooks that they need with them.
void run_with_main(Context& context, const std::vector<Step*>& tasks) {
  if (tasks.empty()) {
    return;
  }
  Plan& plan = context.plan;
  const StepIndex index(plan);
  for (Step* task : tasks) {
    move_step(*task, {.phase = Phase::main});
  }

  // A consumer that gets each bundle on its own needs the support again for the tasks that stay.
  std::vector<bool> stays(plan.inventory->identities);
  for (const Step& step : plan.steps) {
    if (step.phase() == Phase::post && step.is_task() && !context.consumer.refuses_twins) {
      for (const Use& use : step.item->uses) {
        stays[use.identity] = true;
      }
    }
  }
  std::vector<Step> copies;
  for (const Step* task : tasks) {
    for (const Use& use : task->item->uses) {
      Step* needed = index.serving(*task, use.identity);
      if (needed == nullptr || needed->phase() != Phase::post || needed->pinned) {
        continue;
      }
      if (stays[use.identity] && needed->item->role == Role::support) {
        copies.push_back(*needed);
      }
      move_step(*needed, {.phase = Phase::main});
    }
  }
  plan.steps.insert(plan.steps.end(), copies.begin(), copies.end());
  arrange(plan);
}

bool is_movable_task(const Step& step) {
  return step.is_task() && !step.pinned && !step.item->is_settled();
}

/// The first ordinary object of main that `task` cannot start without, or nullptr.
const Item* ordinary_need(const Step& task, const StepIndex& index) {
  for (const Use& use : task.item->uses) {
    const Step* needed = index.first(use.identity);
    if (!use.optional && needed != nullptr && !needed->item->hook && needed->wave >= 0) {
      return needed->item;
    }
  }
  return nullptr;
}

/// A hook that holds data, and that cannot follow `task` to main under Helm; or nullptr. As an
/// ordinary object it would be too late for the pre-install hooks, and as a hook Helm deletes it.
const Item* data_in_the_way(const Step& task, const StepIndex& index) {
  for (const Use& use : task.item->uses) {
    const Step* needed = index.serving(task, use.identity);
    if (needed != nullptr && needed->phase() == Phase::post && needed->item->hook &&
        needed->item->hook->lists({Event::install, Phase::pre}) &&
        under_helm::loses_data_as_hook(*needed->item)) {
      return needed->item;
    }
  }
  return nullptr;
}

}  // namespace

void wait_deadlock(Context& context) {
  Plan& plan = context.plan;
  const auto is_candidate = [&](const Step& step) {
    return is_movable_task(step) && step.item->as_hook().lists({Event::install, Phase::post}) &&
           step.phase() == Phase::post && !step.item->as_hook().lists({Event::install, Phase::pre});
  };
  if (!context.consumer.waits_for_workloads || !deploys(plan.event) ||
      std::ranges::none_of(plan.steps, is_candidate)) {
    return;
  }
  const Signs signs(plan);
  constexpr std::string_view kConsequence =
      "but a consumer that waits runs it only once the workloads are ready";

  const StepIndex index(plan);
  std::vector<Step*> moving;
  const auto repair = [&](Step& task, const std::string& why) {
    const std::string message = fmt::format("{}, {}", why, kConsequence);
    if (const Item* data =
            context.consumer.runs_helm_hooks ? data_in_the_way(task, index) : nullptr) {
      context.warn(*task.item,
                   fmt::format("{}; it stays a hook, since Helm would delete {} under it", message,
                               data->object.label()));
    } else {
      context.warn(*task.item, message, "it runs with main");
      moving.push_back(&task);
    }
  };
  std::vector<Step*> provisioning;
  bool is_first = !signs.has_main_task();
  for (Step& step : plan.steps) {
    if (!step.is_task() || step.phase() != Phase::post) {
      continue;
    }
    const bool was_first =
        std::exchange(is_first, is_first && !step.item->as_hook().lists(Event::install));
    if (!is_candidate(step)) {
      continue;
    }
    const Object& task = step.object();
    const bool looks_needed = signs.looks_needed(step);
    std::string why;
    if (const Item* waiter = signs.waiter_for(*step.item)) {
      why = fmt::format("must run before {} can start", waiter->object.label());
    } else if (looks_needed && (was_first || command_migrates(task))) {
      why = "prepares what the workloads need to start";
    } else {
      if (looks_needed) {
        context.warn(*step.item,
                     fmt::format("may prepare what the workloads need, {}", kConsequence));
      } else if (name_provisions(task)) {
        provisioning.push_back(&step);
      }
      continue;
    }
    // Helm runs these first, and a migration that overtook them would miss its database or bucket.
    for (Step* earlier : std::exchange(provisioning, {})) {
      repair(*earlier, "provisions for " + task.label());
    }
    repair(step, why);
  }
  run_with_main(context, moving);
}

void sync_phase(Context& context) {
  Plan& plan = context.plan;
  if (plan.event != Event::sync) {
    return;
  }
  const StepIndex index(plan);
  std::vector<Step*> moving;
  for (Step& step : plan.steps) {
    if (!is_movable_task(step)) {
      continue;
    }
    const std::vector<Phase> install = step.item->as_hook().phases(Event::install);
    const std::vector<Phase> upgrade = step.item->as_hook().phases(Event::upgrade);
    std::string why;
    if (!install.empty() && !upgrade.empty() && install != upgrade) {
      why = "has one phase at install and another at upgrade";
    } else if (const Item* needed = ordinary_need(step, index);
               needed != nullptr && install.empty() && step.phase() == Phase::pre) {
      why = fmt::format("runs before upgrades only and needs {}, which the first sync lacks",
                        needed->object.label());
    } else {
      continue;
    }
    context.warn(*step.item,
                 why +
                     ", so it runs with main; --event install, then --event upgrade, gives "
                     "Helm's exact order");
    moving.push_back(&step);
  }
  run_with_main(context, moving);
}

}  // namespace hookfilter::checks
