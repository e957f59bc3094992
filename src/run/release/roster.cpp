#include "run/release/roster.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "manifest/read.hpp"

namespace hookfilter {

Roster::Roster(Contents contents, const std::string& ns) : contents_(std::move(contents)) {
  inventory_.items.reserve(contents_.members.size() + contents_.hooks.size());
  for (const Member& member : contents_.members) {
    const Item& item = add_item(object_of(member), member);
    members_.push_back({.id = members_.size(), .item = &item, .event = Event::remove});
  }
  for (const DeleteHook& hook : contents_.hooks) {
    add_hook(hook, ns);
  }
}

Item& Roster::add_item(Object object, const Member& names) {
  std::vector<ChartScope>& scopes = inventory_.scopes;  // Patterns look there for the namespace.
  const auto scope =
      static_cast<ScopeId>(std::ranges::find(scopes, names.ns, &ChartScope::ns) - scopes.begin());
  if (scope == scopes.size()) {
    scopes.push_back({.ns = names.ns});
  }
  return inventory_.items.emplace_back(Item{
      .object = std::move(object),
      .identity = identities_.try_emplace(key_of(names), inventory_.items.size()).first->second,
      .scope = scope,
      .is_namespaced = !names.ns.empty()});
}

void Roster::add_hook(const DeleteHook& hook, const std::string& ns) {
  std::vector<Object> objects = read_manifests({"the record", hook.manifest}).objects;
  if (objects.size() != 1) {
    throw Error("the record is damaged: a delete hook has no manifest");
  }
  Object& object = objects.front();
  if (!hook.done.empty()) {
    object.traits.custom = &rows_.emplace_back(
        CustomKind{.is_task = hook.is_task, .done = hook.done, .failed = hook.failed});
  }
  // Only the member knows whether a custom kind is cluster-scoped.
  Member names{object.api_version, object.kind, "", object.name};
  if (find(key_of(names)) == nullptr) {
    names.ns = object.ns.empty() ? ns : object.ns;
  }
  Item& item = add_item(std::move(object), names);
  item.hook = Hook{.policy = hook.policy};
  item.role = hook.is_task ? Role::task : Role::support;
}

Steps Roster::members() const {
  Steps steps;
  for (const Step& step : members_) {
    steps.push_back(&step);
  }
  return steps;
}

const Step* Roster::find(const MemberKey& key) const {
  const auto found = identities_.find(key);
  return found == identities_.end() || found->second >= members_.size() ? nullptr
                                                                        : &members_[found->second];
}

Plan Roster::hooks(Phase phase) const {
  Plan plan{.inventory = &inventory_, .event = Event::remove, .ids = contents_.hooks.size()};
  const auto item_of = [&](StepId id) { return &inventory_.items.at(members_.size() + id); };
  for (StepId id = 0; id < plan.ids; ++id) {
    const DeleteHook& hook = contents_.hooks[id];
    if (hook.phase != phase) {
      continue;
    }
    const Lifetime passing = hook.policy.on_success ? Lifetime::until_success : Lifetime::event;
    Step& step =
        plan.steps.emplace_back(Step{.id = id,
                                     .item = item_of(id),
                                     .event = Event::remove,
                                     .lifetime = hook.is_lasting ? Lifetime::forever : passing,
                                     .phase = phase,
                                     .wave = hook.wave});
    for (const StepId first : hook.needs) {
      step.preconditions.push_back({Reason::needs, first, item_of(first)});
    }
  }
  return plan;
}

}  // namespace hookfilter
