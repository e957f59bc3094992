#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// "install: 4 objects in 3 waves".
[[nodiscard]] std::string headline(const Plan& plan);

/// One line of a wave's picture: an object, or a group of them folded into a count.
struct Row {
  std::string label;
  const Step* step = nullptr;  ///< nullptr for a folded group.
};

/// The rows of one wave. Unless `verbose`, a large group of one role folds; tasks never do.
[[nodiscard]] std::vector<Row> rows_of(std::span<const Step> wave, bool verbose);

struct OmissionGroup {
  std::string reason;
  Omission::Cause cause = Omission::Cause::not_taken;
  std::vector<std::string> labels;  ///< Tasks first: they are what a reader looks for.
};

/// What a plan leaves out, by reason, in order of first appearance.
[[nodiscard]] std::vector<OmissionGroup> omission_groups(const Plan& plan);

}  // namespace hookfilter
