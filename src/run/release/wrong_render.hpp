#pragma once

#include <span>
#include <string>

#include "run/release/pruning.hpp"

namespace hookfilter {

/// Why the render looks partial, or meant for another release: the counts, the likely cause and the
/// way on. Empty if it looks like an upgrade. `rulings` are those on the dropped members.
[[nodiscard]] std::string fault_of_render(const PruningFacts& facts,
                                          std::span<const Ruling> rulings);

}  // namespace hookfilter
