#pragma once

#include <compare>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/keys.hpp"
#include "output/output.hpp"
#include "rules/planner.hpp"

namespace hookfilter {

/// A release of a tool. A part that is not given means the latest.
struct Version {
  static constexpr int kLatest = std::numeric_limits<int>::max();

  int major = kLatest;
  int minor = kLatest;
  int patch = kLatest;

  auto operator<=>(const Version&) const = default;
};

/// When `apply` waits for the workloads to become ready.
enum class WorkloadWait : std::uint8_t { never, after_post, before_post };

struct TargetOptions {
  std::string wave_key{keys::kWave};
  bool waves = true;  ///< Whether to write our own two annotations.
  Version argocd_version;
  /// For Argo CD, which has no install-only hooks. If unset, an install-only task runs once unless
  /// it is known to be safe to repeat.
  std::optional<bool> runs_tasks_once;
  WorkloadWait wait = WorkloadWait::never;
  std::size_t slots = 4;  ///< How many tasks cluster-stack-operator gets room for in a phase.
};

/// One tool that takes a plan: what it does, and how a plan is written for it.
struct TargetEntry {
  std::string_view name;
  /// The command that writes for it. Empty if that is the filter.
  std::string_view command;
  Event default_event = Event::install;
  /// The events whose plans `lint` checks by default.
  std::vector<Event> linted_events{Event::sync};
  bool is_generic = false;  ///< It stands for any tool that applies a stream.
  bool syncs = true;        ///< Whether it takes the event `sync`.
  Target (*describe)(const TargetOptions&) = nullptr;
  Plan (*plan)(const Inventory&, const PlanOptions&) = make_plan;
  /// Why it cannot be given this plan at all, if so. May be nullptr.
  std::optional<std::string> (*refusal)(const Plan&, const TargetOptions&) = nullptr;
  /// The documents in order. They point into the plan. It neither reorders nor repairs.
  std::vector<Output> (*express)(const Plan&, const TargetOptions&) = nullptr;
  /// A last document that is for the target itself, or "" if it needs none. May be nullptr.
  std::string (*appendix)(const Plan&) = nullptr;

  [[nodiscard]] std::string appendix_for(const Plan& planned) const {
    return appendix == nullptr ? "" : appendix(planned);
  }
};

/// What `target` is given for `plan`. Throws an Error if it has a refusal.
[[nodiscard]] std::vector<Output> outputs_for(const TargetEntry& target, const Plan& plan,
                                              const TargetOptions& options);

}  // namespace hookfilter
