// Rules about whether what an object uses is there when it starts.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "plan/index.hpp"
#include "plan/order.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

bool can_come_first(const Context& context, const Step& needed, const Step& user) {
  if (needed.pinned) {
    return false;
  }
  if (!deploys(context.plan.event)) {
    return needed.phase() == user.phase();
  }
  // Under Helm, or before an author's own PreSync hook, only a hook can precede main.
  const bool hooks_only = context.consumer.runs_helm_hooks || context.is_authors(user);
  return !hooks_only || user.phase() != Phase::pre || !needed.is_lasting();
}

/// Whether the cluster has `item` at `step` of a delete or a test, going by what Helm leaves there.
bool is_installed(const Item& item, const Step& step) {
  if (item.hook) {
    return item.role == Role::durable ||
           (item.hook->is_deployed() && !item.hook->policy.on_success);
  }
  return step.bundle() != Bundle{Event::remove, Phase::post} || item.object.is_setup() ||
         item.object.is_kept();
}

/// What the input has under each identity.
std::vector<std::vector<const Item*>> items_by_identity(const Inventory& inventory) {
  std::vector<std::vector<const Item*>> items(inventory.identities);
  for (const Item& item : inventory.items) {
    items[item.identity].push_back(&item);
  }
  return items;
}

}  // namespace

void late_dependency(Context& context) {
  Plan& plan = context.plan;
  const StepIndex index(plan);
  const bool is_deployed = deploys(plan.event);
  std::vector<Step> copies;
  bool moved = false;
  for (const Step& user : plan.steps) {
    const bool runs_apart = user.item->hook || user.in_hook_phase();
    if (!runs_apart || !user.object().spec.is_workload()) {
      continue;
    }
    for (const Use& use : user.item->uses) {
      Step* needed = index.serving(user, use.identity);
      if (use.optional || needed == nullptr || needed->wave <= user.wave) {
        continue;
      }
      // A delete's main is installed already, and what is only in its other phase is missing.
      // Under Helm an upgrade finds the ordinary objects of the previous release.
      const bool is_there = context.consumer.runs_helm_hooks && plan.event != Event::install;
      if (is_deployed ? is_there && !needed->item->hook : needed->phase() != user.phase()) {
        continue;
      }
      std::string message = fmt::format("needs {}, which comes later", needed->label());
      if (!can_come_first(context, *needed, user)) {
        context.warn(*user.item, std::move(message));
        continue;
      }
      context.warn(*user.item, std::move(message), "that now comes first");
      if (needed->phase() != user.phase() && needed->item->role == Role::support &&
          !context.consumer.refuses_twins) {
        copies.push_back(*needed);  // Its own phase may need it too.
      }
      Place place = user.place;
      place.tier = needed->object().is_claim() ? Place::Tier::beside : Place::Tier::ahead;
      move_step(*needed, place);
      needed->wave = user.wave;
      moved = true;
    }
  }
  if (moved) {
    plan.steps.insert(plan.steps.end(), copies.begin(), copies.end());
    arrange(plan);
  }
}

void missing_dependency(Context& context) {
  Plan& plan = context.plan;
  const bool is_deployed = deploys(plan.event);
  if (is_deployed && plan.omitted.empty()) {
    return;
  }
  const StepIndex index(plan);
  const auto items = items_by_identity(*plan.inventory);
  for (const Step& step : plan.steps) {
    if (!is_deployed && !step.item->hook) {
      continue;
    }
    const auto is_present = [&](Identity identity) {
      const Step* serving = index.serving(step, identity);
      const auto outlasts = [&](const Item* item) { return is_installed(*item, step); };
      if (is_deployed) {
        // Helm prunes no hook, so what the install left is still there.
        const bool is_left = context.consumer.runs_helm_hooks && plan.event != Event::install &&
                             std::ranges::any_of(items[identity], outlasts);
        return serving != nullptr || is_left;
      }
      const Step* first = index.first(identity);
      return (first != nullptr && first->item->hook && first->phase() <= step.phase()) ||
             (serving != nullptr && serving->phase() == step.phase()) ||
             std::ranges::any_of(items[identity], outlasts);
    };

    // Several hooks may share a ServiceAccount, each with RBAC of its own for its own event. So
    // RBAC is missing only from a task that is left with none.
    const auto& uses = step.item->uses;
    const bool has_rbac = std::ranges::any_of(uses, [&](const Use& use) {
      return use.granted && !items[use.identity].empty() &&
             items[use.identity].front()->object.kind.ends_with("Binding") &&
             is_present(use.identity);
    });
    std::vector<std::string> missing;
    for (const Use& use : uses) {
      const bool matters = !use.optional && (!use.granted || (step.is_task() && !has_rbac));
      if (matters && !items[use.identity].empty() && !is_present(use.identity)) {
        missing.push_back(items[use.identity].front()->object.label());
      }
    }
    if (!missing.empty()) {
      context.warn(*step.item,
                   fmt::format("needs {}, which {}", some_of(missing, 8),
                               is_deployed ? "this event leaves out"
                                           : "will not be in the cluster when it runs"));
    }
  }
}

}  // namespace hookfilter::checks
