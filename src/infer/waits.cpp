#include <fmt/format.h>

#include <map>

#include "infer/sources.hpp"

namespace hookfilter {
namespace {

Dependency wait_for(const Item& job, const Item& waiter, std::string evidence) {
  return {.user = {&waiter},
          .needed = {&job},
          .reason = Reason::waits,
          .rule = !waiter.hook && job.is_task() ? "wait-deadlock" : "late-task",
          .evidence = std::move(evidence)};
}

}  // namespace

void sources::waits(const Inventory& inventory, Dependencies& found) {
  // By the name of a Secret or a ConfigMap that the input lacks: the first to create it.
  std::map<std::pair<ScopeId, std::string_view>, std::pair<const Item*, const Creation*>> creators;
  for (const Item& item : inventory.items) {
    for (const Creation& creation : item.creates) {
      auto& first = creators[{item.scope, creation.name}];
      if (item.is_installed_or_upgraded() &&
          (first.first == nullptr || runs_before(item, *first.first))) {
        first = {&item, &creation};
      }
    }
  }
  for (const Item& waiter : inventory.items) {
    if (!waiter.object.is_active()) {
      continue;
    }
    for (const Wait& wait : waiter.waits) {
      found.add(wait_for(*wait.job, waiter, wait.place + " names it"));
    }
    for (const std::string_view name : waiter.lacks) {
      const auto [creator, creation] = creators[{waiter.scope, name}];
      if (creator != nullptr && creator->object.runs_to_completion()) {
        Dependency dependency = wait_for(
            *creator, waiter, fmt::format("it needs {}, which {} creates", name, creation->place));
        dependency.is_for_install = true;
        found.add(std::move(dependency));
      }
    }
  }
}

}  // namespace hookfilter
