#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/pattern.hpp"
#include "plan/plan.hpp"
#include "plan/target.hpp"

namespace hookfilter {

/// One `--move`: the user's last word on where some objects go.
struct Move {
  Pattern pattern;
  std::optional<Phase> phase;  ///< nullopt drops them.
};

/// Parses `REGEX=pre|main|post|drop`. Throws an Error.
[[nodiscard]] Move parse_move(std::string_view text);

/// Moves, brings in or drops the objects that `moves` match; of several matches the last counts.
/// A delete or a test only drops. Warns about a pattern that matches nothing.
///
/// A delete or test hook is brought in only by name, so `Job/.*=main` never runs an uninstall.
///
/// A move that would let the target delete data is not made, and its item goes in `plan.unmoved`.
void apply_moves(Plan& plan, std::span<const Move> moves);

}  // namespace hookfilter
