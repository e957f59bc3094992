#pragma once

#include <string_view>

#include "plan/uses.hpp"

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

}  // namespace hookfilter
