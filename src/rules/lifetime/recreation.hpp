#pragma once

#include <set>
#include <string_view>
#include <utility>

#include "model/inventory.hpp"

namespace hookfilter {

/// Tells which durable hooks are better off as hooks under Argo CD, which deletes and creates those
/// at each sync. An ordinary object has costs too: self-heal resets what a task has written to it,
/// and a change to an immutable field fails the sync.
class Recreation {
 public:
  explicit Recreation(const Inventory& inventory);

  /// Whether it is a ConfigMap or a Secret that seems to get its values only in the cluster.
  [[nodiscard]] bool is_filled_in(const Item& item) const;

  /// Whether deleting and creating it would lose something, or disturb what uses it.
  [[nodiscard]] bool harms(const Item& item) const;

 private:
  std::set<std::pair<ScopeId, std::string_view>> named_by_tasks_;
  std::set<ScopeId> secret_writers_;  ///< The releases in which a task may change a Secret.
};

}  // namespace hookfilter
