#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "output/target_entry.hpp"

namespace hookfilter {

struct File {
  std::string path;  ///< Relative, with `/` between its parts.
  std::string content;
  bool holds_secrets = false;
  bool is_shared = false;  ///< Part of it is someone else's, so no later run may remove it.
  bool is_merged = false;  ///< `content` includes what is there now, so it may replace any file.
};

struct LayoutOptions {
  std::string name = "release";
  bool per_object = false;
  std::string source_kind = "GitRepository";
  std::string source_name = "flux-system";
  std::string source_path;  ///< Where the directory is within the source.
  std::string flux_namespace = "flux-system";
  std::vector<NodePtr> flux_fields;  ///< To merge into every Kustomization, in order.
  bool protects_moves = false;
  bool is_repository_busy = false;
  bool is_encrypted = false;  ///< SOPS encrypts the files that hold Secrets.
};

/// All that a layout is made from.
struct LayoutRequest {
  const Inventory& inventory;
  PlanOptions planning;  ///< With the behaviour of `target`.
  const TargetEntry& target;
  TargetOptions target_options;
  LayoutOptions options;
  std::string default_namespace;
  unsigned threads = 1;
  std::set<std::string> old_stems;  ///< The names of the last run's files, without extensions.
  /// The present content of a file in the directory, if it has that file.
  std::function<std::optional<std::string>(const std::string& path)> existing;
};

struct Tree {
  Plan plan;  ///< To report on.
  std::vector<File> files;
  /// Trees of different owners live side by side in one directory; "" replaces them all.
  std::string owner;
};

/// One arrangement of a plan on disk.
struct Layout {
  std::string_view name;
  std::string_view target;  ///< The name of the only one that it serves; empty for any stream's.
  bool serves_every_event = false;  ///< `--event` means nothing to it.
  bool has_every_hook = false;      ///< It also writes the hooks that its plan leaves out.
  bool is_shared = false;           ///< Each `--name` is the owner of a tree of its own.
  bool can_be_encrypted = false;    ///< What reads it can decrypt it first.
  Tree (*build)(const LayoutRequest&) = nullptr;

  /// The owner of the tree that it builds.
  [[nodiscard]] std::string owner(const LayoutOptions& options) const {
    return is_shared ? std::string(name) + " " + options.name : "";
  }
};

extern const Layout kBundlesLayout;

}  // namespace hookfilter
