#include <map>

#include "base/text.hpp"
#include "infer/sources.hpp"
#include "manifest/parse.hpp"
#include "model/uses.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

void read_uses(const Inventory& inventory, const Item& user, Dependencies& found) {
  const auto add = [&](const Item* needed, Strength strength) {
    // The API server refuses an object without its Namespace or CRD, and deletes a token that is
    // ahead of its account.
    const bool gates_start = needed->object.is_setup() || user.object.spec.is_token;
    found.add({.user = {&user},
               .needed = {needed},
               .strength = strength,
               .until = gates_start ? Until::applied : Until::ready,
               .gate = gates_start ? Gate::start : Gate::finish,
               .rule = "late-dependency"});
  };
  for (const Use& use : user.uses) {
    if (const Item* needed = inventory.item_of(use.identity)) {
      // No field names a workload, so that is an operator, which is known only by its RBAC.
      add(needed, use.optional                        ? Strength::habit
                  : needed->object.spec.is_workload() ? Strength::guess
                                                      : Strength::seen);
    }
  }
  if (const Item* home = user.home ? inventory.item_of(*user.home) : nullptr) {
    add(home, Strength::seen);
  }
}

/// Many storage classes bind a claim only once a Pod mounts it.
void read_mounts(const Inventory& inventory, Dependencies& found) {
  std::vector<std::pair<const Item*, const Item*>> mounts;
  for (const Item& item : inventory.items) {
    for (const Item* used : item.referents) {
      if (used != nullptr && used->object.is_claim() && item.object.spec.is_workload()) {
        mounts.emplace_back(used, &item);
      }
    }
  }
  // The operator of an unknown kind may mount any claim that its resource names.
  std::set<std::string, std::less<>> named;
  for (const Item& item : inventory.items) {
    if (!mounts.empty() && !item.hook && item.object.is_of_unknown_kind()) {
      add_names_in(item.object, named);
    }
  }
  for (const auto& [claim, workload] : mounts) {
    if (claim->hook || !named.contains(claim->object.name)) {
      found.add({.user = {claim},
                 .needed = {workload},
                 .reason = Reason::binds,
                 .until = Until::applied,
                 .rule = claim->hook ? "durable-hook" : "idle-claim"});
    }
  }
}

void read_autoscalers(const Inventory& inventory, Dependencies& found) {
  std::map<std::pair<ScopeId, std::string>, const Item*> scalers;
  for (const Item& item : inventory.items) {
    if (!item.object.spec.scales.empty()) {
      scalers.try_emplace({item.scope, item.object.spec.scales}, &item);
    }
  }
  if (scalers.empty()) {
    return;
  }
  for (const Item& item : inventory.items) {
    if (const auto scaler = scalers.find({item.scope, item.object.label()});
        scaler != scalers.end()) {
      found.add({{scaler->second}, {&item}, Reason::scales, Strength::habit, Until::applied});
    }
  }
}

/// Reads the conventions by which custom resources name other objects, whatever their kind.
class CustomReferences {
 public:
  CustomReferences(const Inventory& inventory, Dependencies& found)
      : inventory_(inventory), found_(found) {
    for (const Item& item : inventory.items) {
      by_name_[{item.object.name,
                item.is_namespaced ? inventory.scope_of(item).ns : std::string_view()}]
          .push_back(&item);
    }
  }

  void read(const Item& user) {
    const NodePtr root = parse(user.object.text).root;
    walk(user, "", (*root)["spec"]);
    for (const Entry& label : (*root)["metadata"]["labels"].entries) {
      read_membership(user, label.key->text, label.value->text);
    }
  }

 private:
  template <class Accepts>
  [[nodiscard]] const Item* find(const Item& user, std::string_view name, Accepts accepts) const {
    for (const std::string_view ns : {std::string_view(inventory_.scope_of(user).ns), {}}) {
      const auto entry = by_name_.find({name, ns});
      if (entry == by_name_.end() || name.empty()) {
        continue;
      }
      for (const Item* item : entry->second) {
        if (item->identity != user.identity && accepts(item->object)) {
          return item;
        }
      }
    }
    return nullptr;
  }

  /// Nothing shows that a resource without a row fails for want of what it names.
  void add(const Item* user, const Item* needed) {
    if (user != nullptr && needed != nullptr) {
      found_.add({.user = {user},
                  .needed = {needed},
                  .strength = user->object.is_user() ? Strength::guess : Strength::habit,
                  .rule = "late-dependency"});
    }
  }

  /// `{kind: K, name: N}` names that object. Under a key such as `secretRefs`, the name is enough.
  void walk(const Item& user, std::string_view key, const Node& node) {
    std::string_view kind = node["kind"].string();
    if (kind.empty() && (node.is_mapping() || has_term(key, {"name", "ref", "secret"}))) {
      kind = has_term(key, {"secret", "secrets"}) ? "Secret"
             : contains(lower(key), "configmap")  ? "ConfigMap"
                                                  : "";
    }
    if (!kind.empty() && !node["optional"].is_true()) {
      add(&user, find(user, node.is_scalar() ? node.string() : node["name"].string(),
                      [&](const Object& object) {
                        return object.kind == kind && !object.spec.is_workload();
                      }));
    }
    for (const NodePtr& item : node.items) {
      walk(user, key, *item);
    }
    for (const Entry& entry : node.entries) {
      walk(user, entry.key->text, *entry.value);
    }
  }

  /// A label such as `strimzi.io/cluster` names the resource that it belongs to. A pool of nodes is
  /// a part of that cluster, and anything else is its client.
  void read_membership(const Item& member, std::string_view key, std::string_view name) {
    const std::string_view domain = key.substr(0, key.find('/'));
    if (!member.object.group().ends_with(domain) ||
        !has_term(key.substr(domain.size()), {"cluster"})) {
      return;
    }
    const Item* cluster = find(member, name, [&](const Object& object) {
      return object.group().ends_with(domain) && object.kind != member.object.kind &&
             object.is_active() && !has_term(object.kind, {"pool"});
    });
    if (has_term(member.object.kind, {"pool"})) {
      add(cluster, &member);
    } else {
      add(&member, cluster);
    }
  }

  const Inventory& inventory_;
  Dependencies& found_;
  std::map<std::pair<std::string_view, std::string_view>, std::vector<const Item*>> by_name_;
};

}  // namespace

void sources::references(const Inventory& inventory, Dependencies& found) {
  std::optional<CustomReferences> custom;
  for (const Item& item : inventory.items) {
    read_uses(inventory, item, found);
    const Object& object = item.object;
    // The fields of a Pod are read exactly, and the kinds of common add-ons are needed by nothing.
    if (object.is_of_unknown_kind() || (object.is_user() && !object.spec.is_workload())) {
      (custom ? *custom : custom.emplace(inventory, found)).read(item);
    }
  }
  read_mounts(inventory, found);
  read_autoscalers(inventory, found);
}

}  // namespace hookfilter
