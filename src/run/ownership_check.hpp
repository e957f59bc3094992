#pragma once

#include <functional>

#include "run/ownership.hpp"
#include "run/survey.hpp"

namespace hookfilter {

/// Whom a run acts for, and what it may take from others.
struct Claim {
  Owner owner;
  bool takes_ownership = false;
  /// Whether the release's record lists the object. Empty if there is none.
  std::function<bool(const Step&)> is_recorded;
};

/// Decides which live objects the run adopts or takes over, and objects to those it may not touch.
void settle_ownership(const Plan& plan, const Claim& claim, Survey& survey);

/// Whether the live objects show an earlier install, as opposed to what a delete leaves behind.
[[nodiscard]] bool looks_installed(const Plan& plan, const Survey& survey);

}  // namespace hookfilter
