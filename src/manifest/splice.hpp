#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "manifest/change.hpp"

namespace hookfilter {

/// Proposes `text`, whose tree is `root`, with `changes` made by replacing as few bytes as
/// possible.
///
/// It is only a proposal: anchors, merge keys and unusual layouts can give it another meaning, so
/// the caller must parse it and compare. Returns nullopt if there is no span to edit at all.
[[nodiscard]] std::optional<std::string> splice(std::string_view text, const Node& root,
                                                std::span<const Change> changes);

/// Proposes `text` without `entries`, none of which is the last of its mapping.
[[nodiscard]] std::string cut_entries(std::string_view text, const Node& root,
                                      std::span<const Entry> entries);

/// The line break that `text` uses, going by its first line.
[[nodiscard]] std::string_view line_break_of(std::string_view text);

}  // namespace hookfilter
