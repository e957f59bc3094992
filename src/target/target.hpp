#pragma once

#include <compare>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hook/keys.hpp"
#include "manifest/edit.hpp"
#include "plan/consumer.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// A release of a tool. A part that is not given means the latest.
struct Version {
  static constexpr int kLatest = std::numeric_limits<int>::max();

  int major = kLatest;
  int minor = kLatest;
  int patch = kLatest;

  auto operator<=>(const Version&) const = default;
};

struct TargetOptions {
  std::string wave_key{keys::kWave};
  bool waves = true;  ///< Whether to write our own two annotations.
  Version argocd_version;
};

/// One document to write: a step's object, and what changes in its text.
struct Output {
  const Step* step = nullptr;
  Changes changes;
};

/// One consumer of a stream, and the annotations that express a plan to it.
struct Target {
  std::string_view name;
  Event default_event = Event::install;
  Consumer (*consumer)(const TargetOptions&) = nullptr;
  /// The documents in order. They point into the plan.
  std::vector<Output> (*express)(const Plan&, const TargetOptions&) = nullptr;
};

extern const Target kPlainTarget;
extern const Target kArgocdTarget;
extern const Target kKappTarget;
extern const Target kHelmTarget;

[[nodiscard]] std::span<const Target* const> targets();

/// The text of each output. The results point into the objects.
[[nodiscard]] std::vector<Text> render(std::span<const Output> outputs, unsigned threads);

/// Whether a file with these outputs must be private.
[[nodiscard]] bool holds_secrets(std::span<const Output> outputs);

}  // namespace hookfilter
