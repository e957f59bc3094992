#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "plan/plan.hpp"

/// What becomes of a step if Argo CD runs the output. It sorts by phase, and then by sync wave.
namespace hookfilter::argocd {

/// The sync wave that is written on an object.
[[nodiscard]] std::optional<Wave> written_wave(const Object& object);

/// Whether the chart gives `step` a sync option that starts with `option`.
[[nodiscard]] bool has_option(const Step& step, std::string_view option);

/// The first phase of a sync that an object's own hook annotation lists; main if there is none.
[[nodiscard]] Phase written_phase(const Object& object);

/// Whether `step` has a hook annotation of Argo CD that nothing may change: an earlier run wrote
/// it, it is for a delete, or no plan can stand for it. Any other is planned as Helm's would be.
[[nodiscard]] bool keeps_written_hook(const Step& step);

/// The sync wave that the input gives `step`, if any.
[[nodiscard]] std::optional<Wave> authors_wave(const Step& step);

/// Whether `step` is to be a hook of Argo CD, as opposed to an ordinary object.
[[nodiscard]] bool is_hook(const Step& step);

/// Whether a sync that succeeds applies it at all.
[[nodiscard]] bool is_synced(const Step& step);

/// When Argo CD applies an object. `pre` is PreSync, `main` is Sync, and `post` is PostSync.
struct Moment {
  Phase phase = Phase::main;
  Wave wave = 0;

  auto operator<=>(const Moment&) const = default;
};

/// For each of `plan.steps`, the moment that keeps the plan's order. The sync wave is the plan's
/// wave, unless the author has numbered a hook of that phase: the others then fit around it.
[[nodiscard]] std::vector<Moment> moments_of(const Plan& plan);

}  // namespace hookfilter::argocd
