#include "model/permissions.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

bool allows(const Object& object, std::string_view verb, std::string_view group,
            std::string_view resource) {
  if (object.is_binding()) {
    return !resource.empty() && !object.spec.references.empty() &&
           object.spec.references.front().target.name == "cluster-admin";
  }
  if (!contains(object.text, group) && (resource.empty() || !contains(object.text, "*"))) {
    return false;
  }
  const NodePtr role = parse(object.text).root;
  return std::ranges::any_of((*role)["rules"].items, [&](const NodePtr& rule) {
    const Node& groups = (*rule)["apiGroups"];
    if (resource.empty()) {
      return std::ranges::any_of(groups.items,
                                 [&](const NodePtr& n) { return n->text == group; }) &&
             admits((*rule)["verbs"], verb);
    }
    return admits(groups, group) && admits((*rule)["resources"], resource) &&
           admits((*rule)["verbs"], verb);
  });
}

}  // namespace

Permitted::Permitted(const Inventory& inventory, std::string_view verb, std::string_view group,
                     std::string_view resource)
    : roles_(inventory, [&inventory, verb, group, resource,
                         known = std::unordered_map<Identity, bool>()](Use use) mutable {
        const Item* item = use.granted ? inventory.item_of(use.identity) : nullptr;
        if (item == nullptr) {
          return false;
        }
        const auto [entry, is_new] = known.try_emplace(use.identity);
        entry->second = is_new ? allows(item->object, verb, group, resource) : entry->second;
        return entry->second;
      }) {}

std::vector<const Item*> operators_of(const Inventory& inventory, std::string_view group) {
  constexpr std::size_t kMost = 8;
  Permitted watches(inventory, "watch", group, "");
  std::vector<const Item*> operators;
  for (const Item& item : inventory.items) {
    if (operators.size() < kMost && item.object.spec.is_workload() && item.object.is_active() &&
        !item.object.runs_to_completion() && watches.has(item)) {
      operators.push_back(&item);
    }
  }
  return operators;
}

void link_operators(Inventory& inventory) {
  std::map<std::string_view, std::vector<Item*>> providers;  // By group.
  for (Item& item : inventory.items) {
    if (item.has_definition && !item.object.spec.provides.empty()) {
      providers[item.object.group()].push_back(&item);
    }
  }
  std::vector<std::pair<Item*, Identity>> links;
  for (const auto& [group, items] : providers) {
    for (const Item* workload : operators_of(inventory, group)) {
      for (Item* item : items) {
        links.emplace_back(item, workload->identity);
      }
    }
  }
  for (const auto& [item, identity] : links) {
    item->uses.insert(item->uses.begin(), {.identity = identity});
    inventory.leads_to[item->identity].push_back({.identity = identity});
  }
}

}  // namespace hookfilter
