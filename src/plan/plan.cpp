#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

namespace hookfilter {
namespace {

std::vector<bool> held_items(const Plan& plan) {
  std::vector<bool> held(plan.inventory->items.size());
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      held[plan.inventory->index_of(step.item)] = true;
    }
  }
  return held;
}

}  // namespace

std::string_view name_of(Severity severity) {
  constexpr std::array kNames{"note", "warning", "error"};
  return kNames.at(static_cast<std::size_t>(severity));
}

std::vector<std::span<const Step>> waves_of(std::span<const Step> steps) {
  return runs_of(steps, [](const Step& a, const Step& b) {
    return a.bundle() == b.bundle() && a.wave == b.wave;
  });
}

std::vector<std::span<const Step>> bundles_of(std::span<const Step> steps) {
  return runs_of(steps, [](const Step& a, const Step& b) { return a.bundle() == b.bundle(); });
}

Step step_for(const Item& item, Event event, Phase phase) {
  using Limits = std::numeric_limits<std::int64_t>;
  Step step{.item = &item, .event = event, .place = {.phase = phase, .anchor = &item}};
  if (item.stored_wave) {
    step.place.weight = *item.stored_wave;
    step.stored_wave = item.stored_wave;
  } else if (item.object.is_setup()) {
    step.place.weight = Limits::min();
  } else if (item.hook) {
    step.place.weight = item.hook->weight;
  } else {
    step.place.weight = phase == Phase::pre ? Limits::min() : Limits::max();
  }
  if (item.hook) {
    step.policy = item.object.is_crd() ? DeletePolicy{} : item.hook->policy;
    // Deleting a Namespace or a CRD takes everything in it along, so no switch allows that.
    step.durable = item.role == Role::durable && item.object.is_setup();
  }
  return step;
}

void move_step(Step& step, const Place& place) {
  step.place = place;
  step.moved = true;
  step.runs_twice &= place.phase == Phase::pre;
  step.stored_wave.reset();
}

void tidy_omissions(Plan& plan) {
  if (plan.omitted.empty()) {
    return;
  }
  std::vector<bool> accounted = held_items(plan);
  std::erase_if(plan.omitted, [&](const Omission& omission) {
    auto seen = accounted[plan.inventory->index_of(omission.item)];
    const bool is_stale = seen;
    seen = true;
    return is_stale;
  });
  std::ranges::sort(plan.omitted, {}, &Omission::item);
}

void narrow_to(Plan& plan, Phase phase) {
  for (Omission& omission : plan.omitted) {
    if (omission.cause == Omission::Cause::kept) {
      omission = {omission.item, "kept by a delete", Omission::Cause::elsewhere};
    }
  }
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      plan.omitted.push_back(
          {step.item, fmt::format("in {}", name_of(step.bundle())), Omission::Cause::elsewhere});
    }
  }
  const std::vector<bool> was_held = held_items(plan);
  plan.deferred.clear();
  std::erase_if(plan.steps, [&](const Step& step) { return step.phase() != phase; });
  tidy_omissions(plan);

  // A finding about an object that no bundle holds goes with main, which a pruning tool applies.
  const std::vector<bool> held = held_items(plan);
  std::erase_if(plan.findings, [&](const Finding& finding) {
    const Item& item = *finding.item;
    const std::size_t index = plan.inventory->index_of(&item);
    if (was_held[index]) {
      const bool left =
          item.hook && item.hook->lists({plan.event, phase}) && !finding.repair.empty();
      return !held[index] && !left;
    }
    return phase != Phase::main && item.role == Role::durable;
  });
}

}  // namespace hookfilter
