#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hook/keys.hpp"
#include "plan/item.hpp"

namespace hookfilter {

/// The objects that one `helm install` would create, as far as the input shows that. What one
/// release suggests about its tasks says nothing about another's.
struct Release {
  std::string chart;  ///< The top-level chart; empty if unknown.
  std::string ns;     ///< Empty if unknown.
};

/// The whole input, understood. Plans point into it, so it must outlive them.
struct Inventory {
  std::vector<Item> items;  ///< In input order.
  std::vector<Release> releases;
  /// For each identity, what a user of it uses too. A ServiceAccount leads to its bindings.
  std::vector<std::vector<Use>> leads_to;

  [[nodiscard]] std::size_t identities() const { return leads_to.size(); }
  [[nodiscard]] const Release& release_of(const Item& item) const { return releases[item.release]; }
  [[nodiscard]] std::size_t index_of(const Item* item) const {
    return static_cast<std::size_t>(item - items.data());
  }
};

struct InventoryOptions {
  std::string default_namespace;  ///< Empty if unknown.
  std::string wave_key{keys::kWave};
  ArgoHooks argo_hooks = ArgoHooks::translated;
};

/// Reads the hooks, links the objects and gives each its role. Throws an Error if one of our own
/// annotations is malformed.
[[nodiscard]] Inventory take_inventory(std::vector<Object> objects,
                                       const InventoryOptions& options);

}  // namespace hookfilter
