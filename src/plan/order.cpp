#include "plan/order.hpp"

#include <algorithm>
#include <limits>
#include <tuple>
#include <utility>

#include "manifest/kinds.hpp"

namespace hookfilter {
namespace {

using PlaceKey =
    std::tuple<std::int64_t, bool, std::string_view, std::size_t, const Item*, Place::Tier>;

/// Helm's order of hooks. Of a wave that an earlier run made, the task comes last.
PlaceKey place_key(const Step& step) {
  const Item& anchor = *step.place.anchor;
  return {step.place.weight,
          anchor.is_settled() && anchor.is_task(),
          anchor.object.name,
          anchor.kind_rank,
          &anchor,
          step.place.tier};
}

bool starts_wave(const Step& previous, const Step& step) {
  const auto is_ahead = [](const Step& s) { return s.place.tier == Place::Tier::ahead; };
  return previous.place.weight != step.place.weight || previous.is_task() ||
         (is_ahead(previous) && !is_ahead(step));
}

/// Numbers the steps of one hook phase from 1 and returns the last number.
int number_phase(std::vector<Step>& steps, Phase phase) {
  std::vector<std::pair<PlaceKey, Step*>> ordered;
  for (Step& step : steps) {
    if (step.phase() == phase) {
      ordered.emplace_back(place_key(step), &step);
    }
  }
  std::ranges::stable_sort(ordered);
  int wave = 0;
  const Step* previous = nullptr;
  for (const auto& [key, step] : ordered) {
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
/// objects by kind, other hooks by name, tokens, which must follow their accounts, and last the
/// task.
class FinalKey {
 public:
  explicit FinalKey(Step& step)
      : step_(&step), item_(step.item), phase_(step.phase()), wave_(step.wave) {
    const bool is_hook = item_->hook.has_value();
    by_name_ = step.in_hook_phase() || (is_hook && phase_ == Phase::main);
    constexpr std::size_t kLast = std::numeric_limits<std::size_t>::max();
    if (step.in_hook_phase() && step.object().spec.is_token) {
      rank_ = kLast - 1;
    } else if (step.in_hook_phase() && is_hook) {
      rank_ = item_->is_task() ? kLast : kLast - 2;
    } else if (step.event == Event::remove) {
      rank_ = (uninstall_rank(item_->object.kind) << 32U) + item_->kind_rank;
    } else {
      rank_ = item_->kind_rank;
    }
  }

  [[nodiscard]] Step& step() const { return *step_; }

  bool operator<(const FinalKey& other) const {
    if (numbers() != other.numbers()) {
      return numbers() < other.numbers();
    }
    return by_name_ ? names() < other.names() : item_ < other.item_;
  }

 private:
  [[nodiscard]] std::tuple<Phase, int, std::size_t, bool> numbers() const {
    return {phase_, wave_, rank_, by_name_};
  }

  [[nodiscard]] std::tuple<std::string_view, std::size_t, std::string_view, const Item*> names()
      const {
    return {step_->name(), item_->kind_rank, item_->object.ns, item_};
  }

  Step* step_;
  const Item* item_;
  Phase phase_;
  bool by_name_ = false;
  int wave_;
  std::size_t rank_ = 0;
};

}  // namespace

void arrange(Plan& plan) {
  number_waves(plan.steps);
  // Steps are large, so their keys are sorted and each step moves at most once.
  std::vector<FinalKey> keys(plan.steps.begin(), plan.steps.end());
  if (std::is_sorted(keys.begin(), keys.end())) {
    return;
  }
  std::stable_sort(keys.begin(), keys.end());
  std::vector<Step> sorted;
  sorted.reserve(keys.size());
  for (const FinalKey& key : keys) {
    sorted.push_back(std::move(key.step()));
  }
  plan.steps = std::move(sorted);
}

}  // namespace hookfilter
