#include "plan/order.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "manifest/kinds.hpp"

namespace hookfilter {
namespace {

/// Helm's order of hooks. Of a wave that an earlier run made, the task comes last.
auto place_key(const Step& step) {
  const Item& anchor = *step.place.anchor;
  return std::tuple(step.place.phase, step.place.weight, anchor.is_settled() && anchor.is_task(),
                    std::string_view(anchor.object.name), anchor.kind_rank,
                    std::string_view(anchor.object.kind), &anchor, step.place.tier);
}

bool starts_wave(const Step& previous, const Step& step) {
  const auto is_ahead = [](const Step& s) { return s.place.tier == Place::Tier::ahead; };
  return previous.place.weight != step.place.weight || previous.is_task() ||
         (is_ahead(previous) && !is_ahead(step));
}

/// Numbers the steps of one hook phase from 1 and returns the last number.
int number_phase(std::vector<Step>& steps, Phase phase) {
  std::vector<Step*> ordered;
  for (Step& step : steps) {
    if (step.phase() == phase) {
      ordered.push_back(&step);
    }
  }
  std::ranges::sort(ordered, {}, [](const Step* step) { return place_key(*step); });
  int wave = 0;
  const Step* previous = nullptr;
  for (Step* step : ordered) {
    wave += previous == nullptr || starts_wave(*previous, *step) ? 1 : 0;
    step->wave = wave;
    previous = step;
  }
  return wave;
}

void number_waves(std::vector<Step>& steps) {
  const bool all_stored = std::ranges::all_of(
      steps, [](const Step& step) { return step.phase() == Phase::main || step.stored_wave; });
  const int pre_waves = all_stored ? 0 : number_phase(steps, Phase::pre);
  if (!all_stored) {
    number_phase(steps, Phase::post);
  }
  for (Step& step : steps) {
    if (step.phase() == Phase::main) {
      step.wave = 0;
    } else if (all_stored) {
      step.wave = step.stored_wave.value_or(0);
    } else if (step.phase() == Phase::setup) {
      step.wave = -pre_waves - 1;
    } else if (step.phase() == Phase::pre) {
      step.wave -= pre_waves + 1;
    }
  }
}

/// The final order. Within a wave of setup or main it is Helm's kind order, then input order, with
/// former hooks after the ordinary objects of their kind. Within a wave of hooks it is ordinary
/// objects by kind, other hooks by name, and last the task.
auto final_key(const Step& step) {
  const Item& item = *step.item;
  const bool is_hook = item.hook.has_value();
  const bool by_name = step.in_hook_phase() || (is_hook && step.phase() == Phase::main);
  const bool is_deleted = step.event == Event::remove && step.phase() == Phase::main;
  const std::string_view name = by_name ? std::string_view(step.name()) : "";
  const bool in_helm_order = step.in_hook_phase() && is_hook;
  return std::tuple(step.phase(), step.wave, in_helm_order, in_helm_order && item.is_task(),
                    in_helm_order ? name : "",
                    is_deleted ? uninstall_rank(item.object.kind) : item.kind_rank,
                    std::string_view(item.object.kind), name,
                    by_name ? std::string_view(item.object.ns) : "", &item);
}

}  // namespace

void arrange(Plan& plan) {
  number_waves(plan.steps);
  if (std::ranges::is_sorted(plan.steps, {}, final_key)) {
    return;
  }
  // Steps are large, so their keys are sorted and each step moves once.
  std::vector<std::pair<std::invoke_result_t<decltype(final_key), Step>, Step*>> keys;
  keys.reserve(plan.steps.size());
  for (Step& step : plan.steps) {
    keys.emplace_back(final_key(step), &step);
  }
  std::ranges::stable_sort(keys);
  std::vector<Step> sorted;
  sorted.reserve(keys.size());
  for (const auto& [key, step] : keys) {
    sorted.push_back(std::move(*step));
  }
  plan.steps = std::move(sorted);
}

}  // namespace hookfilter
