#include "plan/move.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace hookfilter {
namespace {

/// For each item, the move that decides on it, or nullptr.
std::vector<const Move*> match(Plan& plan, std::span<const Move> moves) {
  std::vector<const Move*> deciding(plan.inventory->items.size());
  for (const Move& move : moves) {
    const std::string& pattern = move.pattern.text();
    const std::vector<Pattern::Match> matches = move.pattern.matches(*plan.inventory);
    if (matches.empty()) {
      plan.warnings.push_back(fmt::format("--move pattern '{}' matches nothing", pattern));
    }
    for (const auto& [item, is_accidental] : matches) {
      if (!is_accidental || !move.phase) {
        deciding[plan.inventory->index_of(item)] = &move;
      } else if (deploys(plan.event)) {
        plan.warnings.push_back(fmt::format(
            "--move pattern '{}' leaves {} where it is: a {} hook is moved only by its name",
            pattern, item->object.label(), item->as_hook().events_text));
      }
    }
  }
  return deciding;
}

void refuse_unsafe(Plan& plan, std::vector<const Move*>& deciding) {
  for (const Item& item : plan.inventory->items) {
    const Move*& move = deciding[plan.inventory->index_of(&item)];
    const bool makes_hook = move != nullptr && move->phase.value_or(Phase::main) != Phase::main;
    if (makes_hook && plan.target.refuses_move(item)) {
      plan.unmoved.push_back(&item);
      move = nullptr;
    }
  }
}

/// A hook that may hold data stops being a hook when it is moved, even to the phase that it is in.
bool changes_in_place(const Item& item) {
  return item.object.may_hold_data() && !item.was_filtered() &&
         (item.hook || item.object.annotation(keys::kArgoHook));
}

}  // namespace

Move parse_move(std::string_view text) {
  constexpr std::string_view kForm = "REGEX=pre|main|post|drop";
  const auto [pattern, where] = parse_assignment(text, kForm);
  Move move{pattern};
  for (const Phase phase : {Phase::pre, Phase::main, Phase::post}) {
    if (where == name_of(phase)) {
      move.phase = phase;
    }
  }
  if (!move.phase && where != "drop") {
    throw Error(fmt::format("'{}' must have the form {}", text, kForm));
  }
  return move;
}

void apply_moves(Plan& plan, std::span<const Move> moves) {
  if (moves.empty()) {
    return;
  }
  std::vector<const Move*> deciding = match(plan, moves);
  if (plan.target.refuses_move && deploys(plan.event)) {
    refuse_unsafe(plan, deciding);
  }
  const auto move_for = [&](const Item* item) {
    const Move* move = deciding[plan.inventory->index_of(item)];
    return move != nullptr && (deploys(plan.event) || !move->phase) ? move : nullptr;
  };

  std::vector<bool> in_place(deciding.size());
  std::erase_if(plan.steps, [&](const Step& step) {
    const Move* move = move_for(step.item);
    return move != nullptr && move->phase != step.phase;
  });
  for (Step& step : plan.steps) {
    if (move_for(step.item) != nullptr) {
      step.placement = Placement::user;
      step.moved = changes_in_place(*step.item);
    }
    in_place[plan.inventory->index_of(step.item)] = true;
  }
  std::erase_if(plan.omitted, [&](const Omission& o) { return move_for(o.item) != nullptr; });

  for (const Item& item : plan.inventory->items) {
    const Move* move = move_for(&item);
    if (move == nullptr || in_place[plan.inventory->index_of(&item)]) {
      continue;
    }
    if (!move->phase) {
      plan.omitted.push_back({&item, "dropped by --move", Omission::Cause::dropped});
      continue;
    }
    Step& step = plan.add(step_for(item, plan.event, *move->phase));
    step.placement = Placement::user;
    step.moved = true;
    // A Namespace or CRD always starts in setup, so it keeps the wave of an earlier move.
    if (!item.object.is_setup() || !item.stored_wave ||
        (*item.stored_wave < 0) != (move->phase == Phase::pre)) {
      step.stored_wave.reset();
    }
  }
}

}  // namespace hookfilter
