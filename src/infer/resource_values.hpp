#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "model/inventory.hpp"

namespace hookfilter {

/// Finds the custom resources that have a name among their values. It reads them once it is asked.
class ResourceValues {
 public:
  explicit ResourceValues(const Inventory& inventory) : inventory_(&inventory) {}

  /// A resource without a row that may write the Secret or the ConfigMap which `user` lacks.
  [[nodiscard]] const Item* likely_writer(const Item& user, std::string_view name);

  /// The resources with which the operator of `store` makes its users, databases and the like.
  [[nodiscard]] std::vector<const Item*> parts_of(const Item& store);

 private:
  using Index = std::map<std::pair<std::string, std::string_view>, std::vector<const Item*>>;

  void add(const Item& item, const Node& values);
  /// Those in the namespace of `near`.
  std::span<const Item* const> naming(const Item& near, std::string_view name);

  const Inventory* inventory_;
  Index index_;  ///< By value and namespace.
  bool is_read_ = false;
};

}  // namespace hookfilter
