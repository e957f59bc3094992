#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "output/layout.hpp"

namespace hookfilter {

constexpr std::string_view kFluxChainName = "flux-kustomizations.yaml";

/// The empty wave that ends every chain, for other releases to depend on.
constexpr std::string_view kLastWave = "done";

/// The name of the Kustomization that applies a wave.
[[nodiscard]] std::string kustomization_name(const LayoutOptions& options, const std::string& wave);

/// Compares a new Flux layout with the one in the directory.
///
/// Each Kustomization prunes what has left its directory, unless another has taken that over by
/// then. They all see a commit at once, with their old `dependsOn`. So a move is safe only if the
/// old owner has always waited for the new one, or if the object may not be pruned. A
/// Kustomization that gets another name is deleted with all that it owns, unless it orphans that.
class FluxHandover {
 public:
  explicit FluxHandover(const LayoutRequest& request);

  /// Whether the old chain has a Kustomization for `wave`, under the name that it gets now.
  [[nodiscard]] bool has(const std::string& wave) const { return positions_.contains(wave); }

  /// The folder for `wave`, which is to follow `previous`. A Kustomization can apply a commit
  /// before it has its new `dependsOn`, unless its old folder is gone. So then it gets another.
  [[nodiscard]] std::string folder(const std::string& wave, const std::string& previous) const;

  /// Records that `output` is now in `wave`. Outputs must come in the plan's order.
  ///
  /// Reverting a commit undoes a move with no check. So data that has ever moved, or has been
  /// protected, is never pruned again.
  void place(Output& output, const std::string& wave);

  /// The waves that hold nothing now, but whose Kustomizations have to stay: deleting one
  /// would prune what it has handed over. They stay until the user deletes them.
  [[nodiscard]] std::vector<std::string> former_owners() const;

  /// A warning about the objects that the chart has dropped, and that Flux will not prune.
  [[nodiscard]] std::optional<std::string> leftovers() const;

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

  /// Whether `later` comes after `earlier` in the old chain.
  [[nodiscard]] bool has_waited(const std::string& later, const std::string& earlier) const;

  /// The folder that `wave` has had. Its name is the wave's, and perhaps `_` and a number.
  [[nodiscard]] std::string old_folder(const std::string& wave) const;

  /// Whether the old Kustomization `link` is about to be deleted, and would take its objects along.
  [[nodiscard]] bool is_unsafely_renamed(const Node& link) const;
  [[nodiscard]] std::string chain_with_orphans() const;

  const LayoutRequest& request_;
  std::vector<std::string> paths_;
  std::vector<NodePtr> old_links_;
  std::map<std::string, std::size_t> positions_;  ///< Of the waves, in the old chain.
  std::map<std::string, std::string> folders_;    ///< The old one, by wave.
  std::map<std::string, std::string> owners_;     ///< The old wave, by the name of a file.
  std::set<std::string> staying_;                 ///< The old waves that must not be deleted.
  std::set<std::string> filled_;                  ///< The new waves so far.
  std::set<std::string> placed_;                  ///< The names of the new files so far.
  std::set<std::string> at_risk_;                 ///< The old paths of all that could be pruned.
  std::vector<UnsafeMove> unsafe_;
};

}  // namespace hookfilter
