#include "plan/requirements.hpp"

#include <map>

#include "base/text.hpp"
#include "plan/index.hpp"

namespace hookfilter {
namespace {

class Binder {
 public:
  Binder(const Plan& plan, const IsOff& is_off)
      : plan_(plan),
        is_off_(is_off),
        index_(plan),
        of_groups_(plan.inventory->dependencies.groups),
        result_{.steps = plan.ids, .vertices = plan.ids} {}

  Requirements bind() && {
    std::vector<std::vector<const Step*>> steps_of(plan_.inventory->items.size());
    for (const Step& step : plan_.steps) {
      // During a delete or a test, only the order of the hooks is open.
      if (deploys(plan_.event) || step.in_hook_phase()) {
        steps_of[plan_.inventory->index_of(step.item)].push_back(&step);
      }
    }
    for (const Dependency& dependency : plan_.inventory->dependencies.all) {
      if (dependency.user.group) {
        of_groups_[*dependency.user.group].push_back(&dependency);
      }
    }
    for (const Dependency& dependency : plan_.inventory->dependencies.all) {
      if (dependency.user.group) {
        continue;
      }
      for (const Step* user : steps_of[plan_.inventory->index_of(dependency.user.item)]) {
        add(dependency, user->id, user->phase);
      }
    }
    while (!unfilled_.empty()) {
      const auto [group, phase] = unfilled_.back();
      unfilled_.pop_back();
      for (const Dependency* dependency : of_groups_[group]) {
        add(*dependency, groups_.at({group, phase}), phase);
      }
    }
    return std::move(result_);
  }

 private:
  /// Which step of a hook serves a user depends on the user's phase, so each phase has its own
  /// copy of a group.
  Vertex vertex_of(std::size_t group, Phase phase) {
    const auto [entry, is_new] = groups_.try_emplace({group, phase}, result_.vertices);
    if (is_new) {
      ++result_.vertices;
      unfilled_.emplace_back(group, phase);
    }
    return entry->second;
  }

  /// Whether the cluster has what the dependency asks for before this event starts. `needed` is
  /// nullptr for a group.
  [[nodiscard]] bool is_met_already(const Dependency& dependency, const Step* needed,
                                    Phase user) const {
    if (plan_.may_install() || dependency.strength == Strength::user ||
        dependency.reason == Reason::binds) {
      return false;
    }
    if (dependency.is_for_install || needed == nullptr) {
      return dependency.is_for_install;
    }
    const Item& item = *needed->item;
    // A pre task finds the Job that the last event has left, unless that now has another name.
    const bool is_left = item.is_task() && user == Phase::pre && needed->phase != Phase::pre &&
                         plan_.target.replaces(*needed) && dependency.reason == Reason::waits;
    return deploys(plan_.event) && (!item.hook || is_left);
  }

  void add(const Dependency& dependency, Vertex user, Phase phase) {
    const Step* needed =
        dependency.needed.group ? nullptr : index_.serving(phase, dependency.needed.item->identity);
    if (!dependency.needed.group &&
        (needed == nullptr || (!deploys(plan_.event) && needed->phase != phase))) {
      return;
    }
    if (dependency.reason == Reason::scales && !plan_.target.checks_autoscalers) {
      return;
    }
    std::optional<Strength> strength = dependency.strength;
    if (needed != nullptr && plan_.target.weigh) {
      strength = plan_.target.weigh(dependency, *needed);
    }
    const Item* subject = dependency.subject();
    const bool is_off = subject != nullptr && dependency.strength != Strength::user &&
                        is_off_(dependency.rule, *subject);
    const bool is_met = is_met_already(dependency, needed, phase);
    // To move a task to post is to say that no workload waits for it.
    const bool is_denied = dependency.rule == "wait-deadlock" && needed->is_placed_by_user() &&
                           needed->phase == Phase::post;
    if (!strength || is_denied || (is_off && dependency.reason != Reason::uses)) {
      return;
    }
    if (is_off || (is_met && !holds(plan_.target.orders_at_upgrade, dependency.reason))) {
      strength = std::min(*strength, Strength::habit);
      if (strength == Strength::doubt || (dependency.gate == Gate::start && needed == nullptr)) {
        return;
      }
    }
    // What Helm's order does not give it, a move need not keep.
    if (strength == Strength::habit && needed != nullptr && needed->phase > phase) {
      return;
    }
    // A dry run of the wave refuses a Pod whose ServiceAccount is in that same wave.
    const bool is_refused = plan_.target.tries_wave_first && needed != nullptr &&
                            needed->object().is("", "ServiceAccount") && !dependency.user.group &&
                            dependency.user.item->object.is_pod() && *strength > Strength::habit;
    result_.all.push_back(
        {user, needed != nullptr ? needed->id : vertex_of(*dependency.needed.group, phase),
         dependency.reason, *strength, dependency.until, is_refused ? Gate::start : dependency.gate,
         is_met, &dependency});
  }

  const Plan& plan_;
  const IsOff& is_off_;
  StepIndex index_;
  std::vector<std::vector<const Dependency*>> of_groups_;
  std::map<std::pair<std::size_t, Phase>, Vertex> groups_;
  std::vector<std::pair<std::size_t, Phase>> unfilled_;
  Requirements result_;
};

}  // namespace

Requirements requirements_of(const Plan& draft, const IsOff& is_off) {
  Requirements requirements = Binder(draft, is_off).bind();
  add_helm_order(draft, is_off, requirements);
  return requirements;
}

}  // namespace hookfilter
