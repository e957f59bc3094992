#include "run/release/pruning.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "run/release/wrong_render.hpp"

namespace hookfilter {
namespace {

using Disposal = Ruling::Action;
using MemberKeys = std::set<MemberKey>;

MemberKey secret_key(const std::string& ns, const std::string& name) {
  return {"", "Secret", ns, name};
}

Spec spec_of(const Observed& observed) {
  return read_spec(object_of(observed.member).traits, *observed.live);
}

/// Adds each text below `node` that may name a Secret: all if `is_name`, and else those below a key
/// that speaks of one.
void add_secrets(const Node& node, bool is_name, const std::string& ns, MemberKeys& keys) {
  if (is_name && !node.text.empty()) {
    keys.insert(secret_key(ns, node.text));
  }
  for (const NodePtr& item : node.items) {
    add_secrets(*item, is_name, ns, keys);
  }
  for (const Entry& entry : node.entries) {
    add_secrets(*entry.value, is_name || contains(lower(entry.key->text), "secret"), ns, keys);
  }
}

/// What an object in the namespace `ns` names. With `is_opaque`, any of its fields may be a Secret.
MemberKeys named_by(const Spec& spec, const Node& root, bool is_opaque, const std::string& ns) {
  MemberKeys keys;
  for (const auto& [target, optional, is_mounted] : spec.references) {
    const bool is_namespaced = kind_of(target.group, target.kind).scope == Kind::Scope::namespaced;
    keys.insert({target.group, target.kind, is_namespaced ? ns : "", target.name});
  }
  add_secrets(root["spec"], is_opaque, ns, keys);
  return keys;
}

MemberKeys named_by(const Observed& observed, const std::string& release_ns) {
  const Member& member = observed.member;
  return named_by(spec_of(observed), *observed.live, may_hold_data(member),
                  member.ns.empty() ? release_ns : member.ns);
}

/// Its own key, and those of the Secrets that its controller deletes with it.
std::vector<MemberKey> keys_behind(const Observed& observed) {
  std::vector keys{key_of(observed.member)};
  for (const ObjectRef& provided : spec_of(observed).provides) {
    keys.emplace_back(provided.group, provided.kind, observed.member.ns, provided.name);
  }
  return keys;
}

bool has_stored_data(const Observed& observed) {
  const Spec spec = spec_of(observed);
  return (may_hold_data(observed.member) && !object_of(observed.member).is_setup()) ||
         spec.makes_claims || std::ranges::any_of(spec.references, [](const Reference& one) {
           return one.target.kind == "PersistentVolumeClaim";
         });
}

MemberKeys secrets_of(const Observed& observed, const std::string& ns) {
  MemberKeys keys = named_by(observed, ns);
  std::erase_if(keys, [](const MemberKey& key) { return std::get<1>(key) != "Secret"; });
  return keys;
}

/// Pruning leaves every claim and every database, so whatever opens one has to stay too.
MemberKeys keys_to_data(std::span<const Observed* const> existing, const std::string& ns) {
  MemberKeys secrets;
  MemberKeys logins;
  for (const Observed* one : existing) {
    if (has_stored_data(*one)) {
      secrets.merge(secrets_of(*one, ns));
      std::ranges::copy(keys_behind(*one), std::inserter(logins, logins.end()));
    }
  }
  logins.insert(secrets.begin(), secrets.end());
  // A dropped application that logs in to a database may have encrypted what it has stored there.
  for (const Observed* one : existing) {
    MemberKeys own = one->member.is_dropped ? secrets_of(*one, ns) : MemberKeys();
    if (std::ranges::any_of(own, [&](const MemberKey& key) { return logins.contains(key); })) {
      secrets.merge(own);
    }
  }
  MemberKeys members;
  for (const Observed* one : existing) {
    if (std::ranges::any_of(keys_behind(*one),
                            [&](const auto& key) { return secrets.contains(key); })) {
      members.insert(key_of(one->member));
    }
  }
  return members;
}

/// The reasons to keep a dropped object that lie in other objects.
class Dependents {
 public:
  Dependents(const PruningFacts& facts, std::span<const Observed* const> existing)
      : ns_(facts.owner.ns) {
    for (const Item& item : facts.render.items) {
      const Object& object = item.object;
      if (!object.is_crd() && !object.holds_values()) {
        note_user(object, named_by(object.spec, *parse(object.text).root, false,
                                   std::string(object.namespace_or(ns_))));
      }
    }
    for (const Observed* one : existing) {
      for (const NodePtr& owner : (*one->live)["metadata"]["ownerReferences"].items) {
        if (may_hold_data(one->member)) {
          owned_.try_emplace((*owner)["uid"].text, object_of(one->member).label());
        }
      }
    }
  }

  void add_kept(const Observed& kept) { note_user(object_of(kept.member), named_by(kept, ns_)); }

  /// Empty if there is none.
  [[nodiscard]] std::string reason_to_keep(const Observed& dropped) const {
    if (const auto data = owned_.find((*dropped.live)["metadata"]["uid"].text);
        data != owned_.end()) {
      return "deleting it would delete " + data->second;
    }
    const auto user = users_.find(key_of(dropped.member));
    return user == users_.end() ? "" : user->second + " still uses it";
  }

 private:
  void note_user(const Object& user, const MemberKeys& used) {
    // A binding or a claim does not stop working when what it names goes.
    if (user.group() == kRbacGroup || user.is_claim()) {
      return;
    }
    for (const MemberKey& key : used) {
      users_.try_emplace(key, user.label());
    }
  }

  std::string ns_;
  std::map<MemberKey, std::string> users_;    ///< The label of one that stays, by what it uses.
  std::map<std::string, std::string> owned_;  ///< The label of some data, by the UID of its owner.
};

void rule_on_dropped(const PruningFacts& facts, Pruning& pruning) {
  std::vector<const Observed*> existing;
  std::set<std::string> rendered_uids;
  for (const Observed& one : facts.rendered) {
    if (one.live) {
      existing.push_back(&one);
      rendered_uids.insert((*one.live)["metadata"]["uid"].text);
    }
  }
  for (const Observed& one : facts.dropped) {
    if (one.live) {
      existing.push_back(&one);
    }
  }
  pruning.keys_to_data = keys_to_data(existing, facts.owner.ns);

  Dependents dependents(facts, existing);
  for (Observed dropped : facts.dropped) {
    dropped.member.opens_data |= pruning.keys_to_data.contains(key_of(dropped.member));
    // The record may have it under another namespace or group, which the server takes for the same.
    const bool is_rendered =
        dropped.live && rendered_uids.contains((*dropped.live)["metadata"]["uid"].text);
    pruning.rulings.push_back(is_rendered ? Ruling{Disposal::forget, "the render has it"}
                                          : ruling_on(dropped, Occasion::prune, facts.owner));
    if (pruning.rulings.back().action == Disposal::keep) {
      dependents.add_kept(dropped);
    }
  }
  for (std::size_t i = 0; i < facts.dropped.size(); ++i) {
    Ruling& ruling = pruning.rulings[i];
    if (std::string reason =
            ruling.action == Disposal::remove ? dependents.reason_to_keep(facts.dropped[i]) : "";
        !reason.empty()) {
      ruling = {Disposal::keep, std::move(reason)};
    }
  }
}

}  // namespace

Pruning decide_pruning(const PruningFacts& facts) {
  Pruning pruning;
  if (!facts.dropped.empty()) {
    rule_on_dropped(facts, pruning);
  }
  for (Ruling& ruling : pruning.rulings) {
    if (!facts.prunes && ruling.action == Disposal::remove) {
      ruling = {Disposal::keep, "--prune=false"};
    }
  }
  pruning.refusal = fault_of_render(facts, pruning.rulings);
  return pruning;
}

}  // namespace hookfilter
