#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "model/dependency.hpp"
#include "model/item.hpp"
#include "model/keys.hpp"

namespace hookfilter {

/// The objects that one `helm install` would create, as far as the input shows that. What one
/// release suggests about its tasks says nothing about another's.
struct ChartScope {
  std::string chart;  ///< The top-level chart; empty if unknown.
  std::string ns;     ///< Empty if unknown.

  /// Equal for the scopes of one chart, which can span namespaces. The namespace stands in for a
  /// chart that is unknown.
  using Key = std::pair<std::string_view, std::string_view>;
  [[nodiscard]] Key chart_key() const { return {chart, chart.empty() ? ns : std::string_view()}; }
};

[[nodiscard]] inline bool may_be_one_chart(const ChartScope& a, const ChartScope& b) {
  return a.chart == b.chart || a.chart.empty() || b.chart.empty();
}

/// The whole input, understood. Plans point into it, so it must outlive them.
struct Inventory {
  std::vector<Item> items;  ///< In input order.
  std::vector<ChartScope> scopes;
  /// For each identity, what a user of it uses too. A ServiceAccount leads to its bindings.
  std::vector<std::vector<Use>> leads_to;
  std::vector<const Item*> first_items;  ///< By identity.
  Dependencies dependencies;             ///< infer() finds them.
  std::vector<std::string> warnings;     ///< About the options.

  /// The first item of `identity`, or nullptr if the input only names that object.
  [[nodiscard]] const Item* item_of(Identity identity) const { return first_items[identity]; }
  [[nodiscard]] std::size_t identities() const { return leads_to.size(); }
  [[nodiscard]] const ChartScope& scope_of(const Item& item) const { return scopes[item.scope]; }
  [[nodiscard]] std::size_t index_of(const Item* item) const {
    return static_cast<std::size_t>(item - items.data());
  }
};

/// Whether `a` comes before `b` in Helm's order, each in its usual phase.
[[nodiscard]] bool runs_before(const Item& a, const Item& b);

/// The tasks of an install or an upgrade, in that order.
[[nodiscard]] std::vector<const Item*> tasks_in_helm_order(const Inventory& inventory);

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
