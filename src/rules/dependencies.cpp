// The rule about an object that needs one which comes later.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "plan/index.hpp"
#include "plan/order.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// Helm takes what an earlier run has filtered for ordinary.
bool is_ordinary(const Context& context, const Step& step) {
  return step.is_lasting() || (context.consumer.runs_helm_hooks && step.item->is_settled());
}

/// Helm has no setup phase, and sorts the hooks of one wave by name. For a Namespace and for a
/// token Secret, the waves thus do not tell Helm's order.
bool comes_later(const Context& context, const Step& needed, const Step& user) {
  return context.consumer.runs_helm_hooks &&
                 (needed.object().is_namespace() || user.object().spec.is_token)
             ? under_helm::moment_of(needed) > under_helm::moment_of(user)
             : needed.wave > user.wave;
}

bool is_late(const Context& context, const Step& needed, const Step& user) {
  if (!comes_later(context, needed, user)) {
    return false;
  }
  // During a delete the ordinary objects exist already, so only a hook of the same phase can come
  // too late.
  if (!deploys(user.event)) {
    return needed.phase() == user.phase();
  }
  // Under Helm an upgrade finds the ordinary objects of the previous release.
  return !context.consumer.runs_helm_hooks || user.event == Event::install ||
         !is_ordinary(context, needed);
}

/// Whether `item` holds data, and could come before `user` only as a hook that Helm deletes.
bool risks_data(const Item& item, const Step& user) {
  if (!item.hook || !under_helm::loses_data_as_hook(item)) {
    return false;
  }
  // A hook for a delete or a test alone holds nothing of the release's. With main it can become
  // ordinary, unless the pre-install hooks would then lack it.
  return user.in_hook_phase() ? item.hook->is_deployed()
                              : item.hook->lists({Event::install, Phase::pre});
}

bool can_come_first(const Context& context, const Step& needed, const Step& user) {
  if (needed.pinned) {
    return false;
  }
  if (context.consumer.runs_helm_hooks && risks_data(*needed.item, user)) {
    return false;
  }
  // Under Helm, or before an author's own PreSync hook, only a hook can precede main.
  const bool hooks_only = context.consumer.runs_helm_hooks || context.is_authors(user);
  return !hooks_only || user.phase() != Phase::pre || !is_ordinary(context, needed);
}

Place place_before(const Context& context, const Step& needed, const Step& user) {
  Place place = user.place;
  place.tier = needed.object().is_claim() ? Place::Tier::beside : Place::Tier::ahead;
  if (context.consumer.runs_helm_hooks && user.object().spec.is_token) {
    place.weight = under_helm::moment_of(user).weight;
  }
  return place;
}

/// Moves what the steps that `is_user` accepts need ahead of them.
template <class IsUser>
void bring_needs_forward(Context& context, IsUser is_user) {
  Plan& plan = context.plan;
  if (std::ranges::none_of(plan.steps, is_user)) {
    return;
  }
  const StepIndex index(plan);
  std::map<std::pair<Identity, Phase>, Step> copies;
  bool moved = false;
  for (const Step& user : plan.steps) {
    if (!is_user(user)) {
      continue;
    }
    for (const Use& use : user.item->uses) {
      Step* needed = index.serving(user, use.identity);
      if (use.optional || needed == nullptr || !is_late(context, *needed, user)) {
        continue;
      }
      std::string message = fmt::format("needs {}, which comes later", needed->label());
      if (!can_come_first(context, *needed, user)) {
        context.warn(*user.item, std::move(message));
        continue;
      }
      // Where each phase has its own steps, the support stays for the tasks of its own.
      if (needed->phase() != user.phase() && needed->item->role == Role::support &&
          !context.consumer.refuses_twins) {
        const auto [copy, is_new] = copies.try_emplace({use.identity, user.phase()}, *needed);
        if (!is_new) {
          continue;
        }
        needed = &copy->second;
      }
      context.warn(*user.item, std::move(message), "that now comes first");
      move_step(*needed, place_before(context, *needed, user));
      needed->wave = user.wave;
      moved = true;
    }
  }
  for (const auto& [key, copy] : copies) {
    plan.steps.push_back(copy);
  }
  if (moved) {
    arrange(plan);
  }
}

/// A Namespace is late only if the user has moved it, or under Helm, so nothing can repair it.
void report_late_namespaces(Context& context) {
  Plan& plan = context.plan;
  const auto has_home = [](const Step& step) { return step.item->home.has_value(); };
  if (!deploys(plan.event) || std::ranges::none_of(plan.steps, has_home)) {
    return;
  }
  const StepIndex index(plan);
  std::set<const Step*> reported;
  for (const Step& step : plan.steps) {
    const Step* home = has_home(step) ? index.first(*step.item->home) : nullptr;
    if (home != nullptr && is_late(context, *home, step) && reported.insert(home).second) {
      context.warn(*step.item,
                   fmt::format("is in {}, which comes later; the install fails unless that exists "
                               "beforehand",
                               home->label()));
    }
  }
}

}  // namespace

void late_dependency(Context& context) {
  bring_needs_forward(context, [&](const Step& step) {
    return step.object().spec.is_workload() &&
           (!is_ordinary(context, step) || step.in_hook_phase());
  });
  // Tokens come second, since a task may just have brought one forward.
  bring_needs_forward(context, [](const Step& step) {
    return step.object().spec.is_token && (deploys(step.event) || step.in_hook_phase());
  });
  report_late_namespaces(context);
}

}  // namespace hookfilter::checks
