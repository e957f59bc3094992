#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "run/manifest.hpp"

namespace hookfilter {

/// What a run knows of the cluster when it starts. It may be moved, but a copy would point into it.
struct Survey {
  std::unordered_map<Identity, NodePtr> live;
  bool lacks_namespace = false;
  /// Every hook that exists is known to be the release's own, so a failed task may be replaced.
  bool owns_leftovers = false;

  /// What is to be changed in a manifest, for the server to take it or a Secret to keep its values.
  std::unordered_map<const Item*, Changes> adjustments;
  std::vector<Step> bystanders;  ///< For objects of the input that matter, but are not in the plan.
  Steps taken_over;              ///< Those whose objects belong to someone else so far.
  Steps adopted;                 ///< Those that a run without a record has written.

  std::vector<std::string> refusals;  ///< Why the run must not start.
  std::vector<std::string> warnings;

  /// The live object of `step`, or nullptr.
  [[nodiscard]] const Node* find(const Step& step) const {
    const auto found = live.find(step.item->identity);
    return found == live.end() ? nullptr : found->second.get();
  }
};

}  // namespace hookfilter
