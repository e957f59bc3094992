#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace hookfilter {

/// A place in the order. Only the order of slots counts, and the room between them.
using Slot = std::int64_t;

/// The room before a stage, for the steps that come ahead of it. It exceeds any sync wave.
constexpr Slot kRoom = Slot{1} << 32U;

/// The first slot after main. In main, a slot is its wave.
constexpr Slot kAfterMain = kRoom;

/// Steps that start together in Helm's order.
struct Stage {
  Slot slot = 0;
  Phase phase = Phase::main;
  std::optional<Wave> stored_wave;  ///< The number that an earlier run gave it.
  bool follows_task = false;  ///< Only the task at the end of the stage before it parts the two.
  bool is_numbered = false;   ///< Its wave is written on its steps.
};

/// Where Helm's order puts the steps of a plan. Setup is one stage. In a hook phase a stage ends at
/// each change of weight and after each task. Main has one for each wave that the chart gives.
struct Stages {
  std::vector<Stage> all;   ///< In order. The last is empty.
  std::vector<Slot> slots;  ///< By id.

  [[nodiscard]] std::span<const Stage> of(Phase phase) const {
    return std::ranges::equal_range(all, phase, {}, &Stage::phase);
  }

  /// A slot between two stages holds what the later one needs. Before main, that is pre.
  [[nodiscard]] Phase phase_at(Slot slot) const;
};

[[nodiscard]] Stages stages_of(const Plan& plan);

/// Gives each step the phase and the wave of its slot, and lists the steps. Waves count away from
/// main, and keep the numbers that an earlier run wrote where those fit.
void assign_waves(Plan& plan, const Stages& stages, std::span<const Slot> slots);

/// Puts the plan in Helm's order.
void arrange(Plan& plan);

/// Sorts the steps by wave. The order within a wave depends only on what the output says, so a
/// later run can restore it.
void list_steps(Plan& plan);

}  // namespace hookfilter
