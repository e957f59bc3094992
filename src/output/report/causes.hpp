#pragma once

#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// The findings that one fault in a chart leads to.
struct Cause {
  /// By rule. The first names the fault, and the others are the same fault in other objects, or
  /// follow from it.
  std::vector<const Finding*> findings;

  [[nodiscard]] const Finding& lead() const { return *findings.front(); }
  [[nodiscard]] Severity severity() const;
  /// Whether the filter leaves part of it for the user.
  [[nodiscard]] bool is_open() const;
  /// Each once.
  [[nodiscard]] std::vector<const Item*> items() const;
};

/// The worst first, and equally bad ones in the order of the input. They point into `findings`.
[[nodiscard]] std::vector<Cause> causes_of(std::span<const Finding> findings);

}  // namespace hookfilter
