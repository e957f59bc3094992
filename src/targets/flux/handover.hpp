#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "output/layout.hpp"

namespace hookfilter {

constexpr std::string_view kFluxChainName = "flux-kustomizations.yaml";

/// The name of the Kustomization that applies a directory of the layout.
[[nodiscard]] std::string kustomization_name(const LayoutOptions& options,
                                             const std::string& directory);

/// Compares a new Flux layout with the one in the directory.
///
/// Each Kustomization prunes what has left its directory, unless another has taken that over by
/// then. They all see a commit at once, with their old `dependsOn`. So a move is safe only if the
/// old owner has always waited for the new one, or if the object may not be pruned. A
/// Kustomization that gets another name is deleted with all that it owns, unless it orphans that.
class FluxHandover {
 public:
  explicit FluxHandover(const LayoutRequest& request);

  /// Records that `output` is now in `directory`. Outputs must come in the plan's order.
  ///
  /// Reverting a commit undoes a move with no check. So data that has ever moved, or has been
  /// protected, is never pruned again.
  void place(Output& output, const std::string& directory);

  /// The directories that hold nothing now, but whose Kustomizations have to stay: deleting one
  /// would prune what it has handed over. They stay until the user deletes them.
  [[nodiscard]] std::vector<std::string> former_owners() const;

  /// Throws a Failure with the safe steps if an object could be pruned.
  void refuse_unsafe_moves() const;

  /// The files that are there now, except that no object at risk may be pruned.
  [[nodiscard]] std::vector<File> with_moves_protected() const;

  /// The Kustomizations that the directory has now.
  [[nodiscard]] std::span<const NodePtr> old_links() const { return old_links_; }

 private:
  struct UnsafeMove {
    const Step* step = nullptr;
    std::string from;
    std::string to;
  };

  /// Whether the old Kustomization `link` is about to be deleted, and would take its objects along.
  [[nodiscard]] bool is_unsafely_renamed(const Node& link) const;
  [[nodiscard]] std::string chain_with_orphans() const;

  const LayoutRequest& request_;
  std::vector<std::string> paths_;
  std::vector<NodePtr> old_links_;
  std::map<std::string, std::size_t> positions_;  ///< Of the directories, in the old chain.
  std::map<std::string, std::string> owners_;     ///< The old directory, by the name of a file.
  std::set<std::string> staying_;                 ///< The old directories that must not be deleted.
  std::set<std::string> filled_;                  ///< The new directories so far.
  std::set<std::string> at_risk_;                 ///< The old paths of all that could be pruned.
  std::vector<UnsafeMove> unsafe_;
};

}  // namespace hookfilter
