// What Helm does with the objects that it is given. It knows nothing of waves.

#include "targets/helm/helm.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "base/text.hpp"
#include "manifest/stream.hpp"

namespace hookfilter::helm {
namespace {

bool is_helm_hook(const Item& item) { return item.hook && item.hook->dialect == Dialect::helm; }

/// When Helm creates an object.
struct Moment {
  Phase phase = Phase::main;
  std::int64_t weight = 0;
  std::string_view name;
  std::size_t kind_rank = 0;

  auto operator<=>(const Moment&) const = default;
};

Moment moment_of(const Step& step) {
  const Item& item = *step.item;
  if (item.object.is_crd() && is_in_crds_folder(item.object.location.source)) {
    return {.phase = Phase::setup};
  }
  if (step.phase == Phase::main || (!step.moved && !is_helm_hook(item))) {
    return {.kind_rank = item.kind_rank};
  }
  Phase phase = step.phase;
  if (phase == Phase::setup) {
    phase = item.as_hook().lists({step.event, Phase::pre}) ? Phase::pre : Phase::post;
  }
  return {phase, weight_of(step), item.object.name, item.kind_rank};
}

/// Each hook is a stage of its own, and the ordinary objects are one.
std::vector<Timing> play(const Plan& plan) {
  std::vector<std::pair<Moment, const Step*>> order;
  order.reserve(plan.steps.size());
  for (const Step& step : plan.steps) {
    order.emplace_back(moment_of(step), &step);
  }
  std::ranges::sort(order);
  std::vector<Timing> timings(plan.ids);
  std::size_t stage = 0;
  for (std::size_t i = 0; i < order.size(); ++i) {
    const auto& [moment, step] = order[i];
    const bool is_main = moment.phase == Phase::main;
    stage += is_main && i > 0 && order[i - 1].first.phase == Phase::main ? 0U : 1U;
    timings[step->id] = {stage, i, plan.target.awaits(*step) ? std::optional(stage) : std::nullopt,
                         is_main};
  }
  return timings;
}

Reach reach_of(const Step& step) {
  const Item& item = *step.item;
  if (step.is_fixed() || !is_helm_hook(item)) {
    return {Reach::To::nowhere};
  }
  if (loses_data_as_hook(item) && item.as_hook().is_deployed()) {
    // With main it can become ordinary, unless the pre-install hooks would then lack it.
    return {
        item.as_hook().lists({Event::install, Phase::pre}) ? Reach::To::nowhere : Reach::To::main,
        "is a hook that Helm deletes, with all that it holds"};
  }
  return {};
}

void adopt(Plan& plan) {
  for (Step& step : plan.steps) {
    step.reach = step.reach.to == Reach::To::anywhere ? reach_of(step) : step.reach;
    step.weight = step.is_placed_by_user() ? weight_of(step) : step.weight;
  }
}

std::optional<Strength> weigh(const Dependency& dependency, const Step& needed) {
  // There is one main for all events, and the install's plan decides what comes before it.
  if (needed.event != Event::install && dependency.reason == Reason::uses &&
      !dependency.user.group && !dependency.user.item->hook) {
    return std::nullopt;
  }
  // As an ordinary Job it would run again at each upgrade that changes it, which no guess is worth.
  const bool is_for_once =
      dependency.reason == Reason::initialises ||
      (dependency.reason == Reason::prepares && needed.item->as_hook().is_install_only());
  return is_for_once ? Strength::doubt : dependency.strength;
}

/// Helm refuses to adopt an old hook as an ordinary object. So what main needs becomes a pre hook,
/// unless Helm would then delete it under the workload.
Landing landing(const Step& needed, const Step& user) {
  const bool stays_a_hook = user.in_hook_phase() && !user.moved && !user.cause;
  if (needed.reach.to == Reach::To::main && stays_a_hook) {
    return Landing::refused;
  }
  if (!user.item->hook && user.in_hook_phase()) {
    return Landing::ahead;
  }
  if (needed.is_task() || (user.item->hook && !needed.object().spec.is_workload())) {
    return Landing::usual;
  }
  const bool would_vanish = needed.object().may_hold_data() || needed.policy().on_success;
  return would_vanish && !user.item->hook ? Landing::refused : Landing::ahead;
}

/// Gives the hooks of one phase the weights that keep their waves. It goes from the last to the
/// first, and lowers each that would not come before the later ones.
void set_weights(std::span<Step> steps, const Inventory& inventory) {
  std::int64_t top = 0;
  for (const Item& item : inventory.items) {
    top = std::max(top, item.hook ? item.hook->weight : 0);
  }
  // A weight fits 32 bits, unless someone has tried hard.
  top = std::min(top, std::numeric_limits<std::int64_t>::max() / 2) + std::ssize(steps);
  Moment first_later{steps.front().phase, top + 1};
  Moment first_seen = first_later;
  for (std::size_t i = steps.size(); i-- > 0;) {
    Step& step = steps[i];
    if (i + 1 < steps.size() && (steps[i + 1].wave != step.wave || steps[i + 1].is_task())) {
      first_later = first_seen;
    }
    const std::int64_t below =
        std::max(first_later.weight, std::numeric_limits<std::int64_t>::min() + 1) - 1;
    if (step.reach.to == Reach::To::anywhere && (step.moved || first_later < moment_of(step))) {
      // A task that has come from post still follows the pre hooks, unless it is one elsewhere.
      const auto is_post = [](Bundle bundle) {
        return deploys(bundle.event) && bundle.phase == Phase::post;
      };
      const bool may_rise = step.is_task() && has_left_post(step) &&
                            std::ranges::all_of(step.item->as_hook().bundles, is_post);
      step.weight = may_rise ? below : std::min(step.weight, below);
      step.moved = true;
    }
    // Support that has moved may as well come before the earlier hooks.
    if (!step.moved || step.object().is_user() || step.object().spec.is_token) {
      first_seen = std::min(first_seen, moment_of(step));
    }
  }
}

/// An object has one weight and one list of events, so the other events find it where the install
/// has put it. They can still bring its support ahead, since that breaks no order of the install.
void hand_on(const Plan& solved, Plan& later) {
  std::unordered_multimap<const Item*, const Step*> installed;
  for (const Step& step : solved.steps) {
    installed.emplace(step.item, &step);
  }
  for (Step& step : later.steps) {
    const auto [begin, end] = installed.equal_range(step.item);
    for (auto entry = begin; entry != end && step.item != nullptr; ++entry) {
      const Step& first = *entry->second;
      if (first.is_placed_by_user() || first.is_task()) {
        step.reach.to = Reach::To::nowhere;
      }
      if (first.moved && first.in_hook_phase() && !first.is_fixed()) {
        step.weight = has_left_post(first) ? first.weight : std::min(step.weight, first.weight);
      }
      if (first.is_task() && first.is_made_ordinary &&
          !holds(remaining_bundles(first), step.bundle())) {
        step.item = nullptr;
      } else if (has_left_post(first) && first.item->role != Role::support && deploys(step.event)) {
        step.home = step.phase = Phase::pre;
      }
    }
  }
  std::erase_if(later.steps, [](const Step& step) { return step.item == nullptr; });
}

void translate(Plan& plan) {
  for (Step& step : plan.steps) {
    step.is_made_ordinary = (step.moved || step.item->is_made_hook()) && step.phase == Phase::main;
  }
  for (const Phase phase : {Phase::pre, Phase::post}) {
    const std::span<Step> steps = std::ranges::equal_range(plan.steps, phase, {}, &Step::phase);
    if (std::ranges::any_of(steps,
                            [](const Step& step) { return step.moved && !step.is_fixed(); })) {
      set_weights(steps, *plan.inventory);
    }
  }
}

Target describe(const TargetOptions& /*options*/) {
  Target target{
      .argo_hooks = ArgoHooks::ignored,
      .delivery = Delivery::as_hooks,
      .renewal = Renewal::replaces,
      .defers = {Event::install, Event::upgrade, Event::rollback, Event::remove, Event::test},
      .cleans_up = true,
      .renders_chart = true,
      .writes_namespace = false,
      .play = play,
      .adopt = adopt,
      .refuses_move = loses_data_as_hook,
      .weigh = weigh,
      .landing = landing,
      .translate = translate,
      .hand_on = hand_on,
      .generates_name = [](const Step& step) {
        return !step.is_lasting() && !step.is_made_ordinary;
      }};
  add_checks(target);
  return target;
}

}  // namespace

std::int64_t weight_of(const Step& step) {
  if (is_helm_hook(*step.item) && !step.object().is_setup()) {
    return step.weight;
  }
  return step.item->hook ? step.item->hook->weight : 0;
}

std::vector<Bundle> remaining_bundles(const Step& step) {
  std::vector<Bundle> bundles = step.item->as_hook().bundles;
  std::erase_if(bundles, [&](Bundle bundle) {
    return deploys(bundle.event) && (step.is_placed_by_user() || bundle.phase == Phase::post);
  });
  return bundles;
}

bool loses_data_as_hook(const Item& item) {
  if (!item.object.may_hold_data() || !is_helm_hook(item)) {
    return item.object.may_hold_data();
  }
  const DeletePolicy policy = item.as_hook().policy;
  return !item.object.is_crd() && (policy.before_creation || policy.on_success);
}

TargetEntry entry() {
  return {
      .name = "helm", .linted_events = {Event::install}, .describe = describe, .express = express};
}

}  // namespace hookfilter::helm
