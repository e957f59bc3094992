#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/inventory.hpp"
#include "run/release/ruling.hpp"

namespace hookfilter {

/// All that the decision to prune rests on.
struct PruningFacts {
  Owner owner;
  const Inventory& render;
  std::span<const Member> recorded;    ///< What the record lists before this run.
  std::span<const Observed> rendered;  ///< If nothing is dropped, they need no live objects.
  std::span<const Observed> dropped;   ///< What the record lists and the render lacks.
  bool prunes = true;                  ///< False under `--prune=false`.
  bool is_whole_render = false;        ///< It is known not to be cut off.
};

struct Pruning {
  std::vector<Ruling> rulings;  ///< One for each dropped member.
  /// The members that open data. The record has to note them before the run, which may update or
  /// prune the objects that show it.
  std::set<MemberKey> keys_to_data;
  std::string refusal;  ///< Why the render looks wrong; empty if it does not.
};

/// The one decision on what an upgrade deletes. It reaches no cluster.
[[nodiscard]] Pruning decide_pruning(const PruningFacts& facts);

}  // namespace hookfilter
