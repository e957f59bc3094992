#include "model/permissions.hpp"

#include <map>

#include "infer/sources.hpp"

namespace hookfilter {
namespace {

/// An upgrade finds an ordinary binding in place, but not a role that is a hook.
void add_grant(const Item& binding, Party group, Dependencies& found) {
  found.add({.user = group, .needed = {&binding}});
  for (const Item* role : binding.referents) {
    if (role != nullptr && role->hook && !binding.hook) {
      found.add({.user = group, .needed = {role}});
    }
  }
}

/// A workload needs the bindings of its account, except those that a hook only lends to a task.
void read_grants(const Inventory& inventory, Dependencies& found) {
  std::map<std::pair<Identity, bool>, Party> groups;
  for (const Item& user : inventory.items) {
    const bool borrows = user.hook && user.role != Role::durable;
    for (const Use& use : user.uses) {
      const std::vector<Use>& grants = inventory.leads_to[use.identity];
      if (!user.object.is_user() || std::ranges::none_of(grants, &Use::granted)) {
        continue;
      }
      const auto [entry, is_new] = groups.try_emplace({use.identity, borrows});
      if (is_new) {
        entry->second = found.new_group();
        for (const Use& grant : grants) {
          const Item* binding = inventory.item_of(grant.identity);
          if (grant.granted && (borrows || binding->role != Role::support)) {
            add_grant(*binding, entry->second, found);
          }
        }
      }
      found.add({.user = {&user}, .needed = entry->second, .rule = "late-dependency"});
    }
  }
}

/// A Secret or a ConfigMap that no Pod names is most likely read through the API.
void read_readers(const Inventory& inventory, std::string_view kind, std::string_view resource,
                  Dependencies& found) {
  std::map<ScopeId, Party> unused;
  for (const Item& item : inventory.items) {
    if (item.object.is("", kind) && !item.is_used && !item.object.spec.is_token && !item.hook) {
      const auto [entry, is_new] = unused.try_emplace(item.scope);
      entry->second = is_new ? found.new_group() : entry->second;
      found.add({.user = entry->second, .needed = {&item}, .strength = Strength::habit});
    }
  }
  Permitted gets(inventory, "get", "", resource);
  Permitted watches(inventory, "watch", "", resource);
  for (const Item& item : inventory.items) {
    const auto group = item.object.spec.is_workload() ? unused.find(item.scope) : unused.end();
    if (group != unused.end() && (gets.has(item) || watches.has(item))) {
      found.add({.user = {&item}, .needed = group->second, .strength = Strength::habit});
    }
  }
}

/// A custom resource does nothing without the workloads that watch its API group.
void read_operators(const Inventory& inventory, Dependencies& found) {
  std::map<std::string_view, Party> groups;
  for (const Item& item : inventory.items) {
    if (!item.has_definition || !item.object.is_active()) {
      continue;
    }
    const auto [entry, is_new] = groups.try_emplace(item.object.group());
    if (is_new) {
      entry->second = found.new_group();
      for (const Item* workload : operators_of(inventory, item.object.group())) {
        found.add({.user = entry->second, .needed = {workload}, .strength = Strength::habit});
      }
    }
    found.add({.user = {&item}, .needed = entry->second, .strength = Strength::habit});
  }
}

}  // namespace

void sources::permissions(const Inventory& inventory, Dependencies& found) {
  read_grants(inventory, found);
  read_readers(inventory, "ConfigMap", "configmaps", found);
  read_readers(inventory, "Secret", "secrets", found);
  read_operators(inventory, found);
}

}  // namespace hookfilter
