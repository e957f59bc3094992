#pragma once

#include <vector>

#include "plan/requirements.hpp"

namespace hookfilter {

/// Something that goes wrong when the target runs a plan.
struct Unmet {
  enum class Fault : std::uint8_t {
    late,       ///< The first of `steps` needs the next, and so on, and the last comes too late.
    circle,     ///< Each of `steps` waits for the next, and the last for the first.
    race,       ///< Helm runs `steps` one after the other at `event`, and the target may not.
    overtaken,  ///< At an upgrade the first is a pre task, and the second is updated before it.
    misplaced,  ///< The one step is a task that Helm has in another phase at `event`.
    masked,     ///< The first waits for the second in one wave, and so hides its failure.
  };

  Fault fault = Fault::late;
  std::vector<StepId> steps;
  /// Of the first step, if it is late or in a circle. A circle starts at its weakest link.
  const Requirement* requirement = nullptr;
  Event event = Event::install;
  bool is_minor = false;  ///< The target is likely to get by, through luck or by trying again.
};

struct Verdict {
  std::vector<Unmet> unmet;
  std::vector<bool> is_stuck;  ///< By vertex: it lacks something, or something that it needs does.
};

/// Plays a plan as its target would. A `sync` is played as a first install and as an upgrade. It
/// shares no code with solve(), so that a mistake there shows here. Takes linear time but for
/// sorts.
[[nodiscard]] Verdict verify(const Plan& plan, const Requirements& requirements);

/// The part of verify() that compares the tasks with Helm's order.
[[nodiscard]] std::vector<Unmet> verify_tasks(const Plan& plan, const Requirements& requirements,
                                              std::span<const Timing> timings);

}  // namespace hookfilter
