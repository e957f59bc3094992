#include "targets/argocd/sync.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "base/text.hpp"

namespace hookfilter::argocd {
namespace {

/// All of PreSync precedes every ordinary object, and all of PostSync follows. So a hook that has
/// an ordinary object on its far side can only be a Sync hook. These are the waves where that
/// holds.
struct SyncSpan {
  Wave first = std::numeric_limits<Wave>::max();
  Wave last = std::numeric_limits<Wave>::min();

  [[nodiscard]] bool starts_early() const { return first != std::numeric_limits<Wave>::max(); }
  [[nodiscard]] bool excludes(const Step& step) const {
    return step.in_hook_phase() &&
           (step.phase == Phase::pre ? step.wave < first : step.wave > last);
  }
};

SyncSpan sync_span(const Plan& plan) {
  SyncSpan span;
  for (const Step& step : plan.steps) {
    if (!is_hook(step) &&
        (step.phase == Phase::pre || (step.phase == Phase::setup && step.item->is_needed))) {
      span.first = std::min(span.first, step.wave);
    } else if (!is_hook(step) && step.phase == Phase::post) {
      // A claim binds only once the task of its own wave runs, and a workload may wait for it.
      const bool needs_wave = step.object().is_claim() || step.object().is_user();
      span.last = std::max(span.last, step.wave - (needs_wave ? 0 : 1));
    }
  }
  return span;
}

/// One wave of a hook phase. Its numbers are distances from main, so they grow in both phases.
struct Level {
  std::optional<Wave> written;
  bool is_outside_sync = true;
  Wave number = 0;
};

/// By the plan's distance from main.
using Levels = std::map<Wave, Level>;

/// The number just inside `from` that leaves room for every level up to each written number.
Wave room_for_written(Levels::const_iterator from, Levels::const_iterator end, Wave number) {
  for (Wave count = 1; from != end; ++from, ++count) {
    number = from->second.written ? std::min(number, *from->second.written - count) : number;
  }
  return number;
}

/// Numbers the levels outwards, and keeps each written number that does not break their order.
void fit(Levels& levels) {
  const bool has_written = std::ranges::any_of(
      levels, [](const auto& entry) { return entry.second.written.has_value(); });
  Wave number = levels.empty() ? 0 : levels.begin()->first - 1;
  bool has_left_sync = false;
  for (auto entry = levels.begin(); entry != levels.end(); ++entry) {
    Level& level = entry->second;
    if (level.is_outside_sync && !std::exchange(has_left_sync, true)) {
      number = room_for_written(entry, levels.end(), number);  // Another phase may start anywhere.
    }
    number = has_written ? std::max(number + 1, level.written.value_or(number)) : entry->first;
    level.number = number;
  }
}

/// Argo CD would take Helm's weight for the wave, and that annotation is about to go.
Wave own_wave(const Step& step) {
  return written_wave(step.object()).value_or(step.item->hook ? step.item->hook->weight : 0);
}

/// A hook that is kept as written stays where it is, so the support before it must not fall behind.
void keep_support_ahead(const Plan& plan, std::vector<Moment>& moments) {
  std::map<Phase, Wave> next_own;
  for (std::size_t i = plan.steps.size(); i-- > 0;) {
    const Step& step = plan.steps[i];
    Moment& moment = moments[i];
    const auto own = next_own.find(step.phase);
    if (keeps_written_hook(step) && moment.phase != Phase::main) {
      Wave& first = next_own.try_emplace(moment.phase, moment.wave).first->second;
      first = std::min(first, moment.wave);
    } else if (own != next_own.end() && !keeps_written_hook(step) && is_hook(step) &&
               !step.is_task() && (step.phase == Phase::pre || moment.phase == Phase::post)) {
      moment = {step.phase, std::min(moment.wave, own->second)};
    }
  }
}

}  // namespace

std::optional<Wave> written_wave(const Object& object) {
  return parse_integer<int>(object.annotation(keys::kArgoWave).value_or(""));
}

bool has_option(const Step& step, std::string_view option) {
  return contains(step.object().annotation(keys::kArgoOptions).value_or(""), option);
}

Phase written_phase(const Object& object) {
  const std::string_view phases = object.annotation(keys::kArgoHook).value_or("");
  if (contains(phases, "PreSync")) {
    return Phase::pre;
  }
  return contains(phases, "PostSync") ? Phase::post : Phase::main;
}

bool keeps_written_hook(const Step& step) {
  const auto phases = step.object().annotation(keys::kArgoHook);
  if (!phases || step.item->given_role == Role::ordinary ||
      (step.item->given_role == Role::durable && deploys(step.event))) {
    return false;
  }
  if (!deploys(step.event) || contains(*phases, "Skip")) {
    return true;
  }
  if (!can_plan_argo_phases(*phases)) {
    return !step.moved || !step.object().may_hold_data();
  }
  return step.item->was_filtered() && !step.moved;
}

std::optional<Wave> authors_wave(const Step& step) {
  if (!deploys(step.event)) {
    return std::nullopt;
  }
  return keeps_written_hook(step) || step.item->is_argo_hook() ? own_wave(step)
                                                               : written_wave(step.object());
}

bool is_hook(const Step& step) {
  const bool is_ordinary =
      deploys(step.event) && (step.is_lasting() || step.lifetime == Lifetime::create_once);
  return keeps_written_hook(step) || (step.item->hook && !is_ordinary);
}

bool is_synced(const Step& step) {
  const std::string_view phases = trim(step.object().annotation(keys::kArgoHook).value_or(""));
  return deploys(step.event) &&
         (!step.runs_as_written || (phases != "Skip" && phases != "SyncFail"));
}

std::vector<Moment> moments_of(const Plan& plan) {
  const SyncSpan span = sync_span(plan);
  const auto sign = [](const Step& step) { return step.phase == Phase::pre ? -1 : 1; };
  std::map<Phase, Levels> levels;
  for (const Step& step : plan.steps) {
    if (step.in_hook_phase()) {
      Level& level = levels[step.phase][sign(step) * step.wave];
      level.is_outside_sync &= is_hook(step) && span.excludes(step);
      if (const auto written = step.authors_wave; written && !step.moved) {
        level.written = sign(step) * *written;
      }
    }
  }
  fit(levels[Phase::pre]);
  fit(levels[Phase::post]);

  Wave before_pre = 0;
  for (const auto& [distance, level] : levels[Phase::pre]) {
    before_pre = std::min(before_pre, -level.number - 1);
  }
  std::vector<Moment> moments;
  for (const Step& step : plan.steps) {
    if (keeps_written_hook(step)) {
      moments.push_back({written_phase(step.object()), own_wave(step)});
    } else if (step.in_hook_phase()) {
      moments.push_back({is_hook(step) && span.excludes(step) ? step.phase : Phase::main,
                         sign(step) * levels[step.phase][sign(step) * step.wave].number});
    } else if (step.phase == Phase::setup) {
      // Argo CD brings a Namespace or a CRD ahead of its first user, so any wave will do unless a
      // task may need it unseen. A needless negative one would upset the order of pruning.
      const Wave usual = span.starts_early() ? std::min(step.wave, before_pre) : 0;
      moments.push_back({Phase::main, written_wave(step.object()).value_or(usual)});
    } else {
      moments.push_back({Phase::main, step.wave});
    }
  }
  keep_support_ahead(plan, moments);
  return moments;
}

}  // namespace hookfilter::argocd
