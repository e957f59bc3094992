#include "rules/waits.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include "base/text.hpp"
#include "rules/words.hpp"

namespace hookfilter {
namespace {

bool mentions_migration(std::string_view text) { return contains(lower(text), "migrat"); }

bool mentions_migration(const Container& container) {
  return mentions_migration(container.name) || mentions_migration(container.command_line);
}

bool migrates(const Object& task) {
  return mentions_migration(task.given_name()) || command_migrates(task);
}

bool name_prepares(const Object& task) {
  constexpr auto kWords = std::to_array<std::string_view>(
      {"migrate", "migration", "migrations", "init", "initdb", "setup", "prepare", "bootstrap"});
  const std::string name = replace_all(lower(task.given_name()), ".", "-");
  return std::ranges::any_of(split(name, '-'), [&](auto word) { return holds(kWords, word); });
}

/// Whether a consumer that waits would hold back the post tasks for it.
bool holds_back_post(const Step& step) {
  return !step.item->hook && step.phase != Phase::post && step.object().kind != "CronJob";
}

/// Stands for the chart in a look-up that takes any. No chart has a slash in its name.
constexpr std::string_view kAnyChart = "/";

bool is_data(std::string_view kind) { return kind == "Secret" || kind == "ConfigMap"; }

/// The names that `workload` may create: every word of a command that says "create". What it needs
/// in order to start is left out.
std::vector<std::string_view> names_created_by(const Object& workload) {
  std::vector<std::string_view> names;
  for (const Container& container : workload.spec.containers) {
    std::vector<std::string_view> words;
    for_each_name(container.command_line, [&](std::string_view word) { words.push_back(word); });
    if (holds(words, "create")) {
      names.insert(names.end(), words.begin(), words.end());
    }
  }
  for (const Reference& reference : workload.spec.references) {
    if (is_data(reference.target.kind) && !reference.optional) {
      std::erase(names, reference.target.name);
    }
  }
  return names;
}

}  // namespace

bool command_migrates(const Object& task) {
  return std::ranges::any_of(task.spec.containers, [](const Container& container) {
    return !container.is_init && mentions_migration(container);
  });
}

Waits::Waits(const Plan& plan)
    : inventory_(plan.inventory),
      installs_(plan.event == Event::install || plan.event == Event::sync),
      releases_(plan.inventory->releases.size()) {
  for (const Step& step : plan.steps) {
    if (step.is_task()) {
      read_task(step);
    } else if (step.item->hook && step.object().spec.is_workload() &&
               step.object().kind != "CronJob") {
      Wave& last = releases_[step.item->release].last_hook_workload;
      last = std::max(last, step.wave);
    }
  }
  for (const Step& step : plan.steps) {
    if (holds_back_post(step)) {
      read_init_containers(step);
    }
  }
  if (installs_) {  // An upgrade finds what the install created.
    find_creators(plan);
  }
}

void Waits::read_task(const Step& task) {
  OfRelease& release = releases_[task.item->release];
  const bool installs = task.item->as_hook().lists(Event::install);
  task_names_.insert(task.object().name);
  if (task.home == Phase::pre) {
    release.migrates_before_main |= installs && migrates(task.object());
    return;
  }
  if (release.first_migration == nullptr && migrates(task.object())) {
    release.first_migration = &task;
  }
  // A task that an earlier run has moved to main was the first.
  const bool counts =
      task.home == Phase::post ? installs : task.placement == Placement::earlier_run;
  if (release.first_post_task == nullptr && counts) {
    release.first_post_task = &task;
  }
}

void Waits::read_init_containers(const Step& workload) {
  const Release& home = inventory_->release_of(*workload.item);
  OfRelease& release = releases_[workload.item->release];
  const auto remember = [&](std::string_view name) {
    if (task_names_.contains(name)) {
      watchers_.try_emplace({home.ns, home.chart, name}, &workload);
      watchers_.try_emplace({home.ns, kAnyChart, name}, &workload);
      awaited_[&workload].push_back(name);
    }
  };
  for (const Container& container : workload.object().spec.containers) {
    if (!container.is_init) {
      continue;
    }
    for_each_name(container.command_line, remember);
    for_each_name(container.environment, remember);
    // An ordinary Job that migrates is not waiting for a migration.
    if (release.first_migration != nullptr && !workload.object().is_job() &&
        mentions_migration(container)) {
      release.awaits_migration =
          release.awaits_migration == nullptr ? &workload : release.awaits_migration;
      awaited_[&workload].push_back(release.first_migration->object().given_name());
    }
  }
}

/// For each Secret or ConfigMap that a workload needs and the input lacks, finds the first step
/// that creates it.
void Waits::find_creators(const Plan& plan) {
  std::map<std::pair<ReleaseId, std::string_view>, std::vector<const Step*>> lacking;
  std::set<std::pair<std::string_view, std::string_view>> present;  // By namespace and name.
  for (const Step& step : plan.steps) {
    if (is_data(step.object().kind)) {
      present.emplace(inventory_->release_of(*step.item).ns, step.object().name);
    }
  }
  for (const Step& step : plan.steps) {
    if (!step.object().spec.is_workload() || !holds_back_post(step)) {
      continue;
    }
    for (const auto& [target, optional] : step.object().spec.references) {
      if (is_data(target.kind) && !optional &&
          !present.contains({inventory_->release_of(*step.item).ns, target.name})) {
        lacking[{step.item->release, target.name}].push_back(&step);
      }
    }
  }
  for (auto step = plan.steps.begin(); step != plan.steps.end() && !lacking.empty(); ++step) {
    for (const std::string_view name : names_created_by(step->object())) {
      if (const auto entry = lacking.extract({step->item->release, name})) {
        waiters_by_creator_.try_emplace(step->item, entry.mapped().front());
        for (const Step* waiter : entry.mapped()) {
          awaited_[waiter].push_back(step->object().given_name());
        }
      }
    }
  }
}

const Step* Waits::watcher_of(const Step& task) const {
  // A task's name is strong evidence, so it counts even if one of the two charts is unknown.
  const Release& home = inventory_->release_of(*task.item);
  for (const std::string_view chart :
       {home.chart.empty() ? kAnyChart : home.chart, std::string_view()}) {
    if (const auto found = watchers_.find({home.ns, chart, task.object().name});
        found != watchers_.end()) {
      return found->second;
    }
  }
  return nullptr;
}

const Step* Waits::waiter_for(const Step& task) const {
  const auto created = waiters_by_creator_.find(task.item);
  const Step* first = nullptr;
  for (const Step* waiter :
       {watcher_of(task), created == waiters_by_creator_.end() ? nullptr : created->second,
        migrates(task.object()) ? release_of(task).awaits_migration : nullptr}) {
    if (waiter != nullptr && (first == nullptr || waiter->wave < first->wave)) {
      first = waiter;
    }
  }
  return first;
}

std::span<const std::string_view> Waits::awaited_by(const Step& workload) const {
  const auto found = awaited_.find(&workload);
  return found == awaited_.end() ? std::span<const std::string_view>() : found->second;
}

bool Waits::looks_needed(const Step& task) const {
  const OfRelease& release = release_of(task);
  return installs_ && name_prepares(task.object()) && !release.migrates_before_main &&
         task.wave >= release.last_hook_workload;
}

bool Waits::is_first_post_task(const Step& task) const {
  return release_of(task).first_post_task == &task;
}

}  // namespace hookfilter
