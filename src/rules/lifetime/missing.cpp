// The rule about an object that needs one which will not be in the cluster at all.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/text.hpp"
#include "model/uses.hpp"
#include "plan/index.hpp"
#include "rules/checks.hpp"
#include "rules/lifetime/durable.hpp"

namespace hookfilter::checks {
namespace {

/// Whether the cluster has `item` in `bundle` of a delete or a test, going by what Helm leaves
/// there.
bool is_installed(const Item& item, Bundle bundle, const Target& target) {
  if (item.hook) {
    const bool is_spared = target.spares_delete_support && bundle.event == Event::remove &&
                           !item.is_task() && item.object.group() != kRbacGroup;
    return item.is_installed_or_upgraded() &&
           (item.role == Role::durable || !item.hook->policy.on_success || is_spared);
  }
  return bundle != Bundle{Event::remove, Phase::post} || item.object.is_setup() ||
         item.object.is_kept();
}

/// Finds what the input has under an identity.
class Twins {
 public:
  explicit Twins(const Plan& plan)
      : plan_(plan),
        first_(plan.inventory->identities()),
        next_(plan.inventory->items.size()),
        is_supplied_(plan.inventory->identities()) {
    const Inventory& inventory = *plan.inventory;
    for (auto item = inventory.items.rbegin(); item != inventory.items.rend(); ++item) {
      next_[inventory.index_of(&*item)] = std::exchange(first_[item->identity], &*item);
    }
    for (const Omission& omission : plan.omitted) {
      const Item& item = *omission.item;
      if (omission.by_user() ? !item.object.runs_to_completion()
                             : follows_install(plan.event) && is_install_only_secret(item)) {
        is_supplied_[item.identity] = true;
      }
    }
  }

  /// Whether the cluster has it from elsewhere: from the user, who has dropped it, or
  /// from the install. A dropped Job never runs.
  [[nodiscard]] bool is_supplied(Identity identity) const { return is_supplied_[identity]; }

  [[nodiscard]] const Item* first(Identity identity) const { return first_[identity]; }

  [[nodiscard]] bool any_installed(Identity identity, Bundle bundle) const {
    const Item* item = first_[identity];
    while (item != nullptr && !is_installed(*item, bundle, plan_.target)) {
      item = next_[plan_.inventory->index_of(item)];
    }
    return item != nullptr;
  }

 private:
  const Plan& plan_;
  std::vector<const Item*> first_;
  std::vector<const Item*> next_;
  std::vector<bool> is_supplied_;
};

/// Finds what the steps of one bundle need and will not find in the cluster.
class Gaps {
 public:
  Gaps(const Plan& plan, const StepIndex& index, const Twins& twins, Bundle bundle)
      : plan_(plan),
        index_(index),
        twins_(twins),
        bundle_(bundle),
        absent_(*plan.inventory,
                [this](Use use) { return !use.granted && is_absent(use.identity); }),
        absent_rbac_(*plan.inventory,
                     [this](Use use) { return use.granted && is_absent(use.identity); }),
        bindings_(*plan.inventory, [this](Use use) {
          const Item* used = twins_.first(use.identity);
          return use.granted && used != nullptr && !used->object.spec.subjects.empty() &&
                 !is_absent(use.identity);
        }) {}
  Gaps(const Gaps&) = delete;
  Gaps& operator=(const Gaps&) = delete;

  std::vector<Identity> of(const Item& user) {
    std::vector<Identity> gaps = absent_.among_needs_of(user);
    // A Job that it waits for may be left from an earlier event, but not at the first.
    for (const Wait& wait : user.waits) {
      if (bundle_.event == Event::install && user.object.is_active() &&
          is_absent(wait.job->identity)) {
        gaps.push_back(wait.job->identity);
      }
    }
    // Several hooks may share a ServiceAccount, each with RBAC of its own for its own event. So
    // RBAC is missing only from a task that is left with none.
    if (user.is_task() && bindings_.among_needs_of(user).empty()) {
      std::ranges::copy(absent_rbac_.among_needs_of(user), std::back_inserter(gaps));
    }
    return gaps;
  }

 private:
  /// Whether it is a hook that the target deletes before this bundle starts.
  [[nodiscard]] bool is_swept(Identity identity) const {
    const Item* item = twins_.first(identity);
    return plan_.target.sweeps_hooks && bundle_ == Bundle{Event::remove, Phase::post} &&
           item != nullptr && item->hook && item->role != Role::durable &&
           !item->object.is_kept() && !item->object.is_setup();
  }

  /// Whether the input has an object of `identity`, and the cluster will not.
  bool is_absent(Identity identity) {
    if (twins_.is_supplied(identity)) {
      return false;
    }
    const Step* serving = index_.serving(bundle_.phase, identity);
    const Step* first = index_.first(identity);
    // Helm deletes a hook with hook-succeeded as soon as its phase is over.
    if ((plan_.target.picks_hooks() || bundle_.event == Event::remove) && serving != nullptr &&
        serving->phase == Phase::pre && bundle_.phase > Phase::pre &&
        serving->lifetime == Lifetime::until_success) {
      return true;
    }
    if (is_swept(identity) && (serving == nullptr || serving->phase != bundle_.phase)) {
      return true;
    }
    const bool is_planned =
        deploys(bundle_.event)
            ? serving != nullptr
            : (first != nullptr && first->item->hook && first->phase <= bundle_.phase) ||
                  (serving != nullptr && serving->phase == bundle_.phase);
    if (is_planned || twins_.first(identity) == nullptr) {
      return false;
    }
    // What the install left is still there, unless the output of this event replaces it.
    const bool is_only_hooks =
        plan_.target.picks_hooks() ||
        (bundle_.event == Event::rollback && holds(plan_.target.defers, Event::rollback));
    const bool finds_leftovers =
        !deploys(bundle_.event) || (is_only_hooks && bundle_.event != Event::install);
    const auto [known, is_new] = absences_.try_emplace(identity);
    if (is_new) {
      known->second = !finds_leftovers || !twins_.any_installed(identity, bundle_);
    }
    return known->second;
  }

  const Plan& plan_;
  const StepIndex& index_;
  const Twins& twins_;
  Bundle bundle_;
  std::unordered_map<Identity, bool> absences_;
  NeedSearch absent_;
  NeedSearch absent_rbac_;
  NeedSearch bindings_;
};

Finding lack_of(std::span<const Identity> gaps, const Twins& twins, const Plan& plan) {
  std::vector<std::string> labels;
  const Object* data = nullptr;
  for (const Identity identity : gaps) {
    const Object& object = twins.first(identity)->object;
    data = object.may_hold_data() ? &object : data;
    labels.push_back(object.label());
  }
  labels.front() += fmt::format(" ({})", twins.first(gaps.front())->object.location.brief());
  if (labels.size() >= NeedSearch::kMost) {
    labels.resize(NeedSearch::kMost);
    labels.back() = "and more";
  }
  const bool is_deployed = deploys(plan.event);
  return {.message = is_deployed ? "would wait forever"
                                 : fmt::format("would wait forever at a {}", name_of(plan.event)),
          .evidence = {fmt::format("It needs {}, which {}.", join(labels, ", "),
                                   is_deployed && !plan.target.picks_hooks()
                                       ? "this event leaves out"
                                       : "will not be in the cluster when it runs")},
          .fixes = {data == nullptr ? "In the chart, make what it needs a hook of that event too."
                                    : fixes::create_beforehand(*data),
                    fixes::flag("If that exists by then", "--ignore", "missing-dependency")}};
}

}  // namespace

void missing_dependency(const Plan& plan, Outcome& outcome) {
  const bool is_deployed = deploys(plan.event);
  const bool has_all =
      is_deployed && plan.omitted.empty() && plan.deferred.empty() && !plan.target.picks_hooks();
  if (has_all || (!is_deployed && std::ranges::none_of(plan.steps, &Step::in_hook_phase))) {
    return;
  }
  const StepIndex index(plan);
  const Twins twins(plan);
  for (const std::span<const Step> bundle : bundles_of(plan.steps)) {
    if (!is_deployed && !bundle.front().in_hook_phase()) {
      continue;
    }
    Gaps gaps(plan, index, twins, bundle.front().bundle());
    for (const Step& step : bundle) {
      if (const std::vector<Identity> lacked = gaps.of(*step.item); !lacked.empty()) {
        outcome.report(*step.item, lack_of(lacked, twins, plan));
        outcome.change(edits::Ask{step.id, &Step::is_stuck});
      }
    }
  }
}

void absent_need(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event) || plan.omitted.size() + plan.deferred.size() == 0) {
    return;
  }
  const StepIndex index(plan);
  for (const Step& step : plan.steps) {
    for (const Identity identity : step.item->needs) {
      const Item& needed = *plan.inventory->item_of(identity);
      if (index.first(identity) == nullptr &&
          (plan.may_install() || !needed.hook || !needed.hook->lists(Event::install))) {
        outcome.report(*step.item,
                       {.message = "cannot wait for what it needs",
                        .evidence = {fmt::format("It needs {}, which this event leaves out.",
                                                 needed.object.label())}});
      }
    }
  }
}

}  // namespace hookfilter::checks
