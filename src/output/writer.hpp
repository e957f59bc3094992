#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "output/directory.hpp"
#include "output/layout.hpp"
#include "output/ledger.hpp"

namespace hookfilter {

struct FileChange {
  enum class Action : std::uint8_t { keep, create, replace, remove };

  std::string path;
  Action action = Action::keep;
  const File* file = nullptr;  ///< nullptr for a removal.
};

/// What it takes to turn a directory into a tree.
struct Update {
  std::vector<FileChange> changes;  ///< Sorted by path. They point into the tree.
  Ledger during;                    ///< Lists both the old files and the new ones.
  Ledger after;
};

/// The files of earlier runs that a tree of this owner replaces.
[[nodiscard]] std::set<std::string> owned_paths(const Directory& directory,
                                                const std::string& owner);

/// Changes nothing. Throws an Error if a file of `tree` would replace one that no run wrote.
[[nodiscard]] Update prepare_update(const Directory& directory, const Tree& tree);

/// `directory` must exist, and hold what it held when `update` was prepared.
///
/// Writes everything aside first, so that a full disk leaves the old contents, and lists the new
/// files before they appear, so that the run after a kill knows them for its own.
void carry_out(Directory& directory, const Update& update);

}  // namespace hookfilter
