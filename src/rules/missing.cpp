// The rule about an object that needs one which will not be in the cluster at all.

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "plan/index.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

/// Whether the cluster has `item` at `step` of a delete or a test, going by what Helm leaves there.
bool is_installed(const Item& item, const Step& step) {
  if (item.hook) {
    return item.role == Role::durable ||
           (item.hook->is_deployed() && !item.hook->policy.on_success);
  }
  return step.bundle() != Bundle{Event::remove, Phase::post} || item.object.is_setup() ||
         item.object.is_kept();
}

/// Finds what the input has under an identity.
class Twins {
 public:
  explicit Twins(const Inventory& inventory)
      : inventory_(inventory), first_(inventory.identities), next_(inventory.items.size()) {
    for (auto item = inventory.items.rbegin(); item != inventory.items.rend(); ++item) {
      next_[inventory.index_of(&*item)] = std::exchange(first_[item->identity], &*item);
    }
  }

  [[nodiscard]] const Item* first(Identity identity) const { return first_[identity]; }

  [[nodiscard]] bool any_installed(Identity identity, const Step& step) const {
    const Item* item = first_[identity];
    while (item != nullptr && !is_installed(*item, step)) {
      item = next_[inventory_.index_of(item)];
    }
    return item != nullptr;
  }

 private:
  const Inventory& inventory_;
  std::vector<const Item*> first_;
  std::vector<const Item*> next_;
};

/// Whether `step` will find an object of `identity` in the cluster.
bool is_present(const Context& context, const StepIndex& index, const Twins& twins,
                const Step& step, Identity identity) {
  const Step* serving = index.serving(step, identity);
  if (deploys(step.event)) {
    // Helm prunes no hook, so what the install left is still there.
    const bool finds_leftovers = context.consumer.runs_helm_hooks && step.event != Event::install;
    return serving != nullptr || (finds_leftovers && twins.any_installed(identity, step));
  }
  const Step* first = index.first(identity);
  return (first != nullptr && first->item->hook && first->phase() <= step.phase()) ||
         (serving != nullptr && serving->phase() == step.phase()) ||
         twins.any_installed(identity, step);
}

}  // namespace

void missing_dependency(Context& context) {
  Plan& plan = context.plan;
  const bool is_deployed = deploys(plan.event);
  if (is_deployed ? plan.omitted.empty() : std::ranges::none_of(plan.steps, &Step::in_hook_phase)) {
    return;
  }
  const StepIndex index(plan);
  const Twins twins(*plan.inventory);
  for (const Step& step : plan.steps) {
    if (!is_deployed && !step.in_hook_phase()) {
      continue;
    }
    std::vector<std::string> missing;
    std::vector<std::string> missing_rbac;
    bool has_rbac = false;
    for (const Use& use : step.item->uses) {
      const Item* used = twins.first(use.identity);
      if (use.optional || used == nullptr) {
        continue;
      }
      if (is_present(context, index, twins, step, use.identity)) {
        has_rbac |= use.granted && !used->object.spec.subjects.empty();
      } else {
        (use.granted ? missing_rbac : missing).push_back(used->object.label());
      }
    }
    // Several hooks may share a ServiceAccount, each with RBAC of its own for its own event. So
    // RBAC is missing only from a task that is left with none.
    if (step.is_task() && !has_rbac) {
      missing.insert(missing.end(), missing_rbac.begin(), missing_rbac.end());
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
