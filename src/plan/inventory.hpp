#pragma once

#include <cstddef>
#include <span>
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

[[nodiscard]] inline bool may_be_one_chart(const Release& a, const Release& b) {
  return a.chart == b.chart || a.chart.empty() || b.chart.empty();
}

/// The whole input, understood. Plans point into it, so it must outlive them.
struct Inventory {
  std::vector<Item> items;  ///< In input order.
  std::vector<Release> releases;
  /// For each identity, what a user of it uses too. A ServiceAccount leads to its bindings.
  std::vector<std::vector<Use>> leads_to;
  std::vector<const Item*> first_items;  ///< By identity.
  std::vector<std::string> warnings;     ///< About the options.

  /// The first item of `identity`, or nullptr if the input only names that object.
  [[nodiscard]] const Item* item_of(Identity identity) const { return first_items[identity]; }
  [[nodiscard]] std::size_t identities() const { return leads_to.size(); }
  [[nodiscard]] const Release& release_of(const Item& item) const { return releases[item.release]; }
  [[nodiscard]] std::size_t index_of(const Item* item) const {
    return static_cast<std::size_t>(item - items.data());
  }
};

struct Hints;

struct InventoryOptions {
  std::string default_namespace;  ///< Empty if unknown.
  std::string wave_key{keys::kWave};
  ArgoHooks argo_hooks = ArgoHooks::translated;
  std::span<const CustomKind> kinds;  ///< The user's rows. They must outlive the inventory.
  const Hints* hints = nullptr;
};

/// Reads the hooks, links the objects and gives each its role. Throws an Error if a hint or one of
/// our own annotations is wrong.
[[nodiscard]] Inventory take_inventory(std::vector<Object> objects,
                                       const InventoryOptions& options);

}  // namespace hookfilter
