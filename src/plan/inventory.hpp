#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "hook/keys.hpp"
#include "plan/item.hpp"

namespace hookfilter {

/// The whole input, understood. Plans point into it, so it must outlive them.
struct Inventory {
  std::vector<Item> items;  ///< In input order.
  std::size_t identities = 0;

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
