#pragma once

#include <string_view>

#include "model/uses.hpp"

namespace hookfilter {

/// Finds the workloads whose RBAC, as the input has it, allows one thing.
class Permitted {
 public:
  /// `resource` may be empty, and `group` then has to be named outright.
  Permitted(const Inventory& inventory, std::string_view verb, std::string_view group,
            std::string_view resource);

  [[nodiscard]] bool has(const Item& workload) { return !roles_.among_needs_of(workload).empty(); }

 private:
  NeedSearch roles_;
};

/// The first few workloads whose RBAC lets them watch an API group.
[[nodiscard]] std::vector<const Item*> operators_of(const Inventory& inventory,
                                                    std::string_view group);

/// Makes each custom resource that provides something use its operator, if the input has both its
/// CRD and a workload whose RBAC lets it watch that group. The items must be linked.
void link_operators(Inventory& inventory);

}  // namespace hookfilter
