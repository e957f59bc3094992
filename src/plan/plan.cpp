#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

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

std::vector<std::span<const Step>> events_of(std::span<const Step> steps) {
  return runs_of(steps, [](const Step& a, const Step& b) { return a.event == b.event; });
}

std::vector<Step*> steps_by_id(Plan& plan) {
  std::vector<Step*> steps(plan.ids);
  for (Step& step : plan.steps) {
    steps[step.id] = &step;
  }
  return steps;
}

std::vector<const Step*> steps_by_id(const Plan& plan) {
  std::vector<const Step*> steps(plan.ids);
  for (const Step& step : plan.steps) {
    steps[step.id] = &step;
  }
  return steps;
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
  std::erase_if(plan.steps, [&](const Step& step) { return step.phase != phase; });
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
