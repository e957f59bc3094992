#pragma once

#include <span>
#include <vector>

#include "plan/index.hpp"
#include "rules/outcome.hpp"

namespace hookfilter {

/// Moves objects from main to the start of the post phase, with all that depends on them.
///
/// A consumer that waits gets there only once main is ready. So whatever a workload that stays in
/// main needs has to stay too.
class Postponement {
 public:
  /// `staying` are the steps that the others are to follow. Tasks, the workloads that wait for
  /// them, and fixed steps stay as well.
  Postponement(const Plan& plan, std::span<const Step* const> staying);

  [[nodiscard]] bool can_move(const Step& step) const;

  /// Moves `step`, which can move, to after `first`, which may be anywhere.
  void add(const Step& step, const Step& first);

  /// Makes the moves. The objects still precede every post hook that they need not follow, as they
  /// do under Helm.
  void finish(Outcome& outcome);

 private:
  using Links = std::vector<std::vector<Identity>>;

  const Plan& plan_;
  StepIndex index_;
  Links needs_;
  std::vector<bool> is_pinned_;  ///< By identity.
  std::vector<const Step*> moving_;
  Wave last_first_ = 0;
};

/// Puts `steps` at the start of the post phase, but after the hooks up to the wave `after`.
void postpone(const Plan& plan, std::span<const Step* const> steps, Wave after, Outcome& outcome);

}  // namespace hookfilter
