#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

using Steps = std::vector<const Step*>;

/// A step's object as it is to be applied.
struct Manifest {
  const Step* step = nullptr;
  Changes changes;
  bool is_forced = false;   ///< Its fields are taken from whoever else manages them.
  bool is_retried = false;  ///< Its webhook or its kind may need a moment, so it is tried again.
  bool is_replaceable = false;  ///< If it cannot be updated, it is deleted and created anew.
  bool is_recreated = false;    ///< The object that exists now is deleted before this is applied.
};

[[nodiscard]] inline Steps steps_of(std::span<const Manifest> manifests) {
  Steps steps;
  std::ranges::transform(manifests, std::back_inserter(steps), &Manifest::step);
  return steps;
}

[[nodiscard]] inline std::vector<std::string> labels_of(const Steps& steps) {
  std::vector<std::string> labels;
  std::ranges::transform(steps, std::back_inserter(labels), &Step::label);
  return labels;
}

}  // namespace hookfilter
