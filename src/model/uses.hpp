#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <unordered_map>
#include <vector>

#include "model/inventory.hpp"

// A workload uses what it names, and what that leads to. Thousands of workloads can share one
// ServiceAccount with thousands of bindings, so these classes follow each link only once.
namespace hookfilter {

/// Lists what several users use, in turn.
class UseWalk {
 public:
  explicit UseWalk(const Inventory& inventory)
      : inventory_(&inventory), followed_(inventory.identities()) {}

  /// What `user` names itself. For a workload or a custom resource, also what that leads to, unless
  /// an earlier call has returned it already.
  [[nodiscard]] std::vector<Use> next(const Item& user);

 private:
  const Inventory* inventory_;
  std::vector<std::uint8_t> followed_;  ///< By identity: a bit for each sort of Use.
};

/// Finds, for each of many users, some objects that it needs and that a predicate accepts.
class NeedSearch {
 public:
  /// A result is cut off at this size.
  static constexpr std::size_t kMost = 9;

  NeedSearch(const Inventory& inventory, std::function<bool(Use)> accepts)
      : inventory_(&inventory), accepts_(std::move(accepts)) {}

  /// Those that it names itself come first. Uses are followed as UseWalk does.
  [[nodiscard]] std::vector<Identity> among_needs_of(const Item& user);

 private:
  std::vector<Identity> among(const std::vector<Use>& uses, bool granted, int depth);

  const Inventory* inventory_;
  std::function<bool(Use)> accepts_;
  std::unordered_map<std::size_t, std::vector<Identity>> beyond_;  ///< By identity and `granted`.
};

/// Adds each word of the values of `object` that could be the name of another.
void add_names_in(const Object& object, std::set<std::string, std::less<>>& names);

}  // namespace hookfilter
