#include "rules/permissions.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

bool allows(const Object& object, std::string_view verb, std::string_view group,
            std::string_view resource) {
  if (object.kind.ends_with("Binding")) {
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

}  // namespace hookfilter
