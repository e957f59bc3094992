#pragma once

#include <map>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "model/inventory.hpp"

namespace hookfilter {

/// Finds what answers to a host name. One of the same chart comes first.
class Services {
 public:
  explicit Services(const Inventory& inventory);

  [[nodiscard]] bool empty() const { return by_name_.empty() && unknown_.empty(); }

  /// The Service, or the custom resource that provides it, that `name` in the namespace `ns` means
  /// to `from`; or nullptr. An empty `ns` is that of `from`. Its own chart comes first.
  [[nodiscard]] const Item* named(const Item& from, std::string_view name,
                                  std::string_view ns = {}) const;

  /// The same for a host name such as `db`, `db.shop.svc` or `db-0.db`.
  [[nodiscard]] const Item* at_host(const Item& from, std::string_view host) const;

  /// A custom resource without a row that `name` may stem from, as `db-primary` does from `db`.
  [[nodiscard]] const Item* likely_maker(const Item& from, std::string_view name) const;

  /// What has to run for `service` to answer: the workloads that it selects, or its Endpoints.
  [[nodiscard]] std::vector<const Item*> backends_of(const Item& service) const;

 private:
  using Items = std::vector<const Item*>;
  /// By name, and then by namespace.
  using Index = std::unordered_map<std::string_view, std::map<std::string_view, Items>>;

  [[nodiscard]] std::span<const Item* const> all_named(const Index& index, const Item& from,
                                                       std::string_view name,
                                                       std::string_view ns) const;
  [[nodiscard]] const Item* of_own_chart(const Item& from,
                                         std::span<const Item* const> items) const;

  const Inventory* inventory_;
  Index by_name_;
  Index unknown_;
  Index endpoints_;
  /// By namespace, key and value.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, Items> by_label_;
};

}  // namespace hookfilter
