#include "rules/waits.hpp"

#include <fmt/format.h>

#include <map>

#include "plan/clues.hpp"
#include "plan/words.hpp"
#include "rules/guesses.hpp"

namespace hookfilter {
namespace {

/// An init container that runs a migration itself is not waiting for one.
bool awaits_migration(const Container& container) {
  return container.is_init &&
         (names_migration(container.name) || speaks_of_migration(container.command_line)) &&
         (speaks_of_waiting(container.name) || speaks_of_waiting(container.command_line));
}

}  // namespace

bool holds_back_post(const Step& step) {
  return !step.item->hook && step.phase != Phase::post && step.object().spec.is_workload() &&
         step.object().is_active();
}

std::unordered_set<const Item*> watched_install_tasks(const Inventory& inventory) {
  std::unordered_set<const Item*> tasks;
  for (const Item& item : inventory.items) {
    for (const Wait& wait : item.waits) {
      const Item& job = *wait.job;
      if (!item.hook && !item.object.runs_to_completion() && job.is_task() &&
          job.as_hook().is_install_only() && !job.ignores("install-only")) {
        tasks.insert(&job);
      }
    }
  }
  return tasks;
}

Waits::Waits(const Plan& plan) {
  std::vector<const Step*> first_migrations(plan.inventory->releases.size());
  for (const Step& step : plan.steps) {
    const Step*& first = first_migrations[step.item->release];
    if (first == nullptr && step.is_task() && step.home != Phase::pre && migrates(step.object())) {
      first = &step;
    }
  }
  for (const Step& step : plan.steps) {
    if (holds_back_post(step)) {
      read_workload(step, first_migrations[step.item->release]);
    }
  }
  if (plan.may_install()) {  // An upgrade finds what the install created.
    find_creators(plan);
  }
}

void Waits::read_workload(const Step& workload, const Step* first_migration) {
  for (const Wait& wait : workload.item->waits) {
    if (wait.job->is_task()) {
      watchers_.try_emplace(wait.job, Evidence{&workload, wait.place + " names it"});
      awaited_[&workload].push_back(wait.job->object.name);
    }
  }
  // An ordinary Job that speaks of a migration is one.
  if (first_migration == nullptr || workload.object().is_job()) {
    return;
  }
  const std::vector<Container>& containers = workload.object().spec.containers;
  if (const auto found = std::ranges::find_if(containers, awaits_migration);
      found != containers.end()) {
    of_migrations_.try_emplace(
        workload.item->release,
        Evidence{&workload,
                 fmt::format("init container {} waits for a migration, and this task looks like "
                             "one (a guess from names)",
                             found->name),
                 Strength::guess});
    awaited_[&workload].push_back(first_migration->object().given_name());
  }
}

/// For each Secret or ConfigMap that a workload needs and the input lacks, finds the first step
/// that creates it.
void Waits::find_creators(const Plan& plan) {
  std::map<std::pair<ReleaseId, std::string_view>, std::vector<const Step*>> lacking;
  for (const Step& step : plan.steps) {
    for (const std::string_view name : step.item->lacks) {
      if (holds_back_post(step)) {
        lacking[{step.item->release, name}].push_back(&step);
      }
    }
  }
  for (const Step& step : plan.steps) {
    for (const Creation& creation : step.item->creates) {
      const auto entry = lacking.extract({step.item->release, creation.name});
      if (!entry) {
        continue;
      }
      by_creator_.try_emplace(
          step.item, Evidence{entry.mapped().front(), fmt::format("that needs {}, which {} creates",
                                                                  creation.name, creation.place)});
      for (const Step* waiter : entry.mapped()) {
        awaited_[waiter].push_back(step.object().given_name());
      }
    }
  }
}

const Step* Waits::watcher_of(const Step& task) const {
  const auto found = watchers_.find(task.item);
  return found == watchers_.end() ? nullptr : found->second.waiter;
}

std::optional<Evidence> Waits::evidence_for(const Step& task) const {
  std::optional<Evidence> first;
  const auto consider = [&](const auto& all, const auto& key) {
    const auto found = all.find(key);
    if (found != all.end() && (!first || found->second.waiter->wave < first->waiter->wave)) {
      first = found->second;
    }
  };
  consider(watchers_, task.item);
  consider(by_creator_, task.item);
  if (migrates(task.object()) && !follows_up(task.object())) {
    consider(of_migrations_, task.item->release);
  }
  return first;
}

std::span<const std::string_view> Waits::awaited_by(const Step& workload) const {
  const auto found = awaited_.find(&workload);
  return found == awaited_.end() ? std::span<const std::string_view>() : found->second;
}

}  // namespace hookfilter
