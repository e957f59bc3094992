#include <map>

#include "infer/clues.hpp"
#include "infer/sources.hpp"
#include "model/uses.hpp"

namespace hookfilter {
namespace {

/// A task needs a Secret or a ConfigMap that the input lacks. Something else may create it: a
/// resource of that name, or whose names are encrypted; or, for a task of upgrades alone, a
/// pre-install task with RBAC.
void guess_providers(const Inventory& inventory, Dependencies& found) {
  std::map<std::pair<std::string_view, std::string_view>, const Item*> unknown;
  std::map<ScopeId, Party> encrypted;
  for (const Item& item : inventory.items) {
    if (item.object.spec.hides_provided) {
      const auto [entry, is_new] = encrypted.try_emplace(item.scope);
      entry->second = is_new ? found.new_group(&item) : entry->second;
      found.add({.user = entry->second, .needed = {&item}});
    } else if (item.object.is_of_unknown_kind()) {
      unknown.try_emplace({inventory.scope_of(item).ns, item.object.name}, &item);
    }
  }
  NeedSearch grants(inventory, &Use::granted);
  std::map<ScopeId, const Item*> first_lacking;
  for (const Item* task : tasks_in_helm_order(inventory)) {
    for (const std::string_view name : task->lacks) {
      if (const Item* provider = unknown[{inventory.scope_of(*task).ns, name}]) {
        found.add({{task},
                   {provider},
                   Reason::provides,
                   Strength::doubt,
                   Until::applied,
                   Gate::finish,
                   true,
                   "late-dependency",
                   std::string(name)});
      }
    }
    if (const auto group = encrypted.find(task->scope);
        group != encrypted.end() && !task->lacks.empty()) {
      found.add({.user = {task},
                 .needed = group->second,
                 .strength = Strength::guess,
                 .is_for_install = true,
                 .rule = "late-dependency"});
    }
    const Item*& lacking = first_lacking[task->scope];
    if (task->usual_phase() != Phase::pre) {
      continue;
    }
    if (!task->as_hook().lists(Event::install)) {
      lacking = lacking == nullptr && !task->lacks.empty() ? task : lacking;
    } else if (lacking != nullptr && !grants.among_needs_of(*task).empty()) {
      found.add({{lacking},
                 {task},
                 Reason::provides,
                 Strength::guess,
                 Until::ready,
                 Gate::finish,
                 true,
                 "sync-phase",
                 std::string(lacking->lacks.front())});
    }
  }
}

bool share_a_store(const Item& a, const Item& b) {
  return std::ranges::any_of(a.calls, [&](const Call& call) {
    return call.is_to_store && std::ranges::count(b.calls, call.service, &Call::service) > 0;
  });
}

/// A migration for upgrades alone expects the tables that an ordinary Job has made.
void guess_first_migrations(const Inventory& inventory, Dependencies& found) {
  constexpr std::size_t kMostJobs = 16;
  std::map<ScopeId, std::vector<const Item*>> jobs;
  for (const Item& item : inventory.items) {
    if (!item.hook && item.object.is_job() && jobs[item.scope].size() < kMostJobs &&
        migrates(item.object)) {
      jobs[item.scope].push_back(&item);
    }
  }
  for (const Item* task : tasks_in_helm_order(inventory)) {
    for (const Item* job : jobs[task->scope]) {
      if (task->usual_phase() == Phase::pre && !task->as_hook().lists(Event::install) &&
          (share_an_image(task->object, job->object) || share_a_store(*task, *job)) &&
          migrates(task->object)) {
        found.add({.user = {task},
                   .needed = {job},
                   .reason = Reason::waits,
                   .strength = Strength::guess,
                   .is_for_install = true,
                   .rule = "late-task",
                   .evidence = "a guess, since both are migrations of one image or database"});
      }
    }
  }
}

/// A chart makes a Namespace or a CRD a hook so that it is there for the tasks after it.
void follow_setup_hooks(const Inventory& inventory, Dependencies& found) {
  std::vector<const Item*> hooks;
  for (const Item& item : inventory.items) {
    if (item.usual_phase() == Phase::pre && (item.is_task() || item.object.is_setup())) {
      hooks.push_back(&item);
    }
  }
  std::ranges::sort(hooks, [](const Item* a, const Item* b) { return runs_before(*a, *b); });
  // The first task after each is enough, since the tasks keep their order.
  std::map<std::string_view, std::vector<const Item*>> unfollowed;
  for (const Item* hook : hooks) {
    std::vector<const Item*>& setup = unfollowed[inventory.scope_of(*hook).chart];
    if (!hook->is_task()) {
      setup.push_back(hook);
      continue;
    }
    for (const Item* needed : std::exchange(setup, {})) {
      if (needed->object.is_namespace() && needed->object.name == inventory.scope_of(*hook).ns) {
        continue;  // It is in that Namespace, which is plain to see.
      }
      found.add({.user = {hook},
                 .needed = {needed},
                 .reason = Reason::presumes,
                 .strength = Strength::guess,
                 .until = Until::applied,
                 .rule = "late-dependency"});
    }
  }
}

}  // namespace

void sources::groundwork(const Inventory& inventory, Dependencies& found) {
  guess_providers(inventory, found);
  guess_first_migrations(inventory, found);
  follow_setup_hooks(inventory, found);
}

}  // namespace hookfilter
