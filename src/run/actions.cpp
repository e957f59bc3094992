#include "run/actions.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "cluster/status.hpp"
#include "manifest/stream.hpp"
#include "model/permissions.hpp"
#include "plan/teardown.hpp"
#include "run/readiness.hpp"

namespace hookfilter {
namespace {

class Script {
 public:
  Script(const Plan& plan, const Survey& survey, WorkloadWait wait)
      : plan_(plan),
        survey_(survey),
        live_(survey.live),
        taken_over_(survey.taken_over.begin(), survey.taken_over.end()),
        wait_(wait),
        unawaited_(plan.ids) {
    for (const Step& step : plan.steps) {
      unawaited_[step.id] = step.is_task() || !can_be_needed(step) ? nullptr : &step;
      awaits_early_ |= step.phase <= Phase::main && !step.preconditions.empty();
    }
  }

  std::vector<Action> write() {
    if (plan_.steps.empty()) {
      return {};
    }
    during_ = &plan_.steps.front();
    add(Action::Kind::take_over, survey_.taken_over);
    add(Action::Kind::adopt, survey_.adopted);
    run(steps_in(Phase::setup));
    run(steps_in(Phase::pre));
    clean_up();
    if (plan_.event == Event::remove) {
      remove_main();
    } else {
      apply_main();
    }
    if (wait_ == WorkloadWait::before_post) {
      await_rollout();
    }
    run(steps_in(Phase::post));
    if (wait_ == WorkloadWait::after_post) {
      await_rollout();
    }
    clean_up();  // Only now: a workload that polls for a task would miss one that went at once.
    return std::move(actions_);
  }

 private:
  [[nodiscard]] Steps steps_in(Phase phase) const {
    Steps steps;
    for (const Step& step : std::ranges::equal_range(plan_.steps, phase, {}, &Step::phase)) {
      steps.push_back(&step);
    }
    return steps;
  }

  [[nodiscard]] bool exists(const Step& step) const { return live_.contains(step.item->identity); }

  void add(Action::Kind kind, Steps steps) {
    if (!steps.empty()) {
      actions_.push_back({kind, during_, std::move(steps)});
    }
  }

  /// Objects of one wave make one action. A task gets its own, and so does what may be replaced. A
  /// CRD must not share one with its resources.
  [[nodiscard]] bool joins_last_action(const Manifest& manifest) const {
    if (actions_.empty() || manifest.step->is_task() || manifest.is_replaceable) {
      return false;
    }
    const Action& last = actions_.back();
    return last.kind == Action::Kind::apply && last.during->wave == during_->wave &&
           (last.steps.back()->phase == Phase::setup) == (manifest.step->phase == Phase::setup) &&
           last.manifests.back().is_retried == manifest.is_retried &&
           !last.manifests.back().is_replaceable;
  }

  /// Helm creates every hook anew, so a chart may change even the role of a binding that is one.
  [[nodiscard]] bool may_replace(const Step& step) const {
    return step.is_replaceable || (step.is_task() && survey_.owns_leftovers) ||
           (step.item->hook && step.object().is_binding());
  }

  void apply(const Step& step) {
    Manifest manifest{&step,
                      step.repairs,
                      taken_over_.contains(&step),
                      step.is_admitted || step.has_late_kind,
                      may_replace(step) && exists(step),
                      removed_.contains(step.item->identity)};
    if (const auto more = survey_.adjustments.find(step.item); more != survey_.adjustments.end()) {
      manifest.changes.insert(manifest.changes.end(), more->second.begin(), more->second.end());
    }
    if (has_ttl(step)) {
      manifest.changes.push_back({{"spec", "ttlSecondsAfterFinished"}, std::nullopt});
    }
    if (!joins_last_action(manifest)) {
      actions_.push_back({Action::Kind::apply, during_});
    }
    actions_.back().steps.push_back(&step);
    actions_.back().manifests.push_back(std::move(manifest));
    live_.try_emplace(step.item->identity, std::make_shared<const Node>());
  }

  void remove(Action::Kind kind, const Steps& steps) {
    add(kind, steps);
    for (const Step* step : steps) {
      live_.erase(step->item->identity);
      removed_.insert(step->item->identity);
    }
  }

  void run(const Steps& steps) {
    for (const Step* step : steps) {
      during_ = step;
      await_preconditions(*step);
      if (step->item->hook && step->item->hook->expects_failure) {
        add(Action::Kind::skip, {step});
      } else if (!step->is_lasting()) {
        update_definitions_for(*step);
        run_hook(*step);
      } else if (is_updated_after_hooks(*step)) {
        definitions_.push_back(step);
      } else if (is_updated_with_main(*step)) {
        postponed_.push_back(step);
      } else if (exists(*step) &&
                 (step->lifetime == Lifetime::create_once || !deploys(plan_.event))) {
        add(Action::Kind::keep, {step});
      } else {
        update_definitions_for(*step);
        apply(*step);
      }
    }
  }

  /// Whether it is a CRD that exists, and that Helm would update with the ordinary objects. A pre
  /// task can then still stop the upgrade, or migrate the resources under their old schema.
  [[nodiscard]] bool is_updated_after_hooks(const Step& step) const {
    return step.object().is_crd() && step.phase == Phase::setup && !step.item->hook &&
           exists(step) && !is_in_crds_folder(step.object().location.source) &&
           std::ranges::binary_search(plan_.steps, Phase::pre, {}, &Step::phase);
  }

  /// The new version of a resource, or of its operator, cannot do without that of its CRD.
  void update_definitions_for(const Step& user) {
    const Object& object = user.object();
    const auto is_needed = [&](const Step* crd) {
      const std::string_view defines = crd->object().spec.defines;
      const std::string_view group = defines.substr(0, defines.find('/'));
      return object.is(group, defines.substr(group.size() + 1)) ||
             (object.spec.is_workload() && !user.item->hook &&
              Permitted(*plan_.inventory, "watch", group, "").has(*user.item));
    };
    const auto later = std::ranges::stable_partition(definitions_, is_needed).begin();
    std::for_each(definitions_.begin(), later, [&](const Step* crd) { apply(*crd); });
    definitions_.erase(definitions_.begin(), later);
  }

  void await_preconditions(const Step& step) {
    Steps steps;
    for (const Link& precondition : step.preconditions) {
      if (const Step* first = std::exchange(unawaited_[precondition.step], nullptr)) {
        steps.push_back(first);
      }
    }
    add(Action::Kind::await_needs, std::move(steps));
  }

  /// Whether a repair brought it ahead of main and an earlier release has it. The task then finds
  /// that one, as under Helm. But what the run waits for has to be the new version.
  [[nodiscard]] bool is_updated_with_main(const Step& step) const {
    return !step.item->hook && step.phase == Phase::pre && !step.is_placed_by_user() &&
           exists(step) && !awaits_early_;
  }

  /// Whether an earlier version of the hook exists and has to go first: by its policy, because it
  /// is going anyway, because a run ended before it could clean up, or because it has failed.
  [[nodiscard]] bool is_in_the_way(const Step& hook) const {
    if (!exists(hook)) {
      return false;
    }
    const Node& live = *live_.at(hook.item->identity);
    const auto state = hook.is_task() ? readiness(hook, &live).state : Readiness::State::pending;
    return hook.policy().before_creation || is_being_deleted(live) ||
           (state == Readiness::State::done && hook.policy().on_success) ||
           (state == Readiness::State::failed && survey_.owns_leftovers);
  }

  void run_hook(const Step& hook) {
    if (is_in_the_way(hook)) {
      remove(Action::Kind::remove, {&hook});
    }
    const bool is_leftover = exists(hook);
    apply(hook);
    if (hook.policy().on_success) {
      spent_.push_back(&hook);
    } else if (has_ttl(hook)) {
      expiring_.push_back(&hook);
    }
    if (!hook.is_task()) {
      return;
    }
    add(Action::Kind::await_task, {&hook});
    actions_.back().is_leftover = is_leftover;
    actions_.back().is_retried = survey_.owns_leftovers;
    if (wait_ == WorkloadWait::never || hook.phase == Phase::pre) {
      add(Action::Kind::restore_ttl, std::exchange(expiring_, {}));
    }
  }

  /// Ends a phase. The hooks with `hook-succeeded` go last first, as under Helm.
  void clean_up() {
    add(Action::Kind::restore_ttl, std::exchange(expiring_, {}));
    Steps steps;
    std::unordered_set<const Item*> listed;  // Support of both main and post is one object.
    for (; !spent_.empty(); spent_.pop_back()) {
      if (listed.insert(spent_.back()->item).second) {
        steps.push_back(spent_.back());
      }
    }
    remove(Action::Kind::clean_up, steps);
  }

  void apply_main() {
    const Steps steps = steps_in(Phase::main);
    during_ = steps.empty() ? during_ : steps.front();
    for (const Steps& updates : {std::exchange(definitions_, {}), postponed_}) {
      for (const Step* step : updates) {
        apply(*step);
      }
    }
    run(steps);
  }

  void remove_main() {
    const Steps steps = steps_in(Phase::main);
    during_ = steps.empty() ? during_ : steps.front();
    for (const Steps& group : teardown_groups(steps)) {
      remove(Action::Kind::remove, group);
    }
  }

  void await_rollout() {
    Steps steps;
    for (const Step& step : plan_.steps) {
      if (is_part_of_rollout(step, wait_)) {
        steps.push_back(&step);
      }
    }
    add(Action::Kind::await_rollout, std::move(steps));
  }

  const Plan& plan_;
  const Survey& survey_;
  std::unordered_map<Identity, NodePtr> live_;  ///< As the actions so far will have left it.
  std::unordered_set<Identity> removed_;
  std::unordered_set<const Step*> taken_over_;
  WorkloadWait wait_;
  Steps unawaited_;  ///< By id: what can be waited for, and has not been.
  bool awaits_early_ = false;
  std::vector<Action> actions_;
  const Step* during_ = nullptr;
  Steps definitions_;  ///< The CRDs whose update has been put off.
  Steps postponed_;
  Steps spent_;     ///< The hooks to delete when their phase ends.
  Steps expiring_;  ///< The finished Jobs that still lack their TTL.
};

}  // namespace

bool has_ttl(const Step& step) { return step.is_task() && !step.object().spec.ttl.empty(); }

std::vector<Action> actions_for(const Plan& plan, const Survey& survey, WorkloadWait wait) {
  return Script(plan, survey, wait).write();
}

std::vector<Steps> teardown_groups(Steps steps) {
  std::ranges::stable_sort(steps, {},
                           [](const Step* step) { return teardown_rank(step->object()); });
  std::vector<Steps> turns;
  for (const Step* step : steps) {
    if (turns.empty() ||
        teardown_group(turns.back().back()->object()) != teardown_group(step->object())) {
      turns.emplace_back();
    }
    turns.back().push_back(step);
  }
  return turns;
}

}  // namespace hookfilter
