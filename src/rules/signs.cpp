#include "rules/signs.hpp"

#include <algorithm>
#include <array>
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
  return !step.item->hook && step.wave <= 0 && step.object().kind != "CronJob";
}

bool is_data(std::string_view kind) { return kind == "Secret" || kind == "ConfigMap"; }

/// The words of those commands that say "create", but for what the workload itself needs to start.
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
    if (is_data(reference.kind) && !reference.optional) {
      std::erase(names, reference.name);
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

bool name_provisions(const Object& task) { return contains(lower(task.given_name()), "provision"); }

Signs::Signs(const Plan& plan)
    : installs_(plan.event == Event::install || plan.event == Event::sync) {
  for (const Step& step : plan.steps) {
    const Object& object = step.object();
    if (step.is_task()) {
      migrates_first_ |= step.phase() == Phase::pre && step.item->as_hook().lists(Event::install) &&
                         migrates(object);
      has_main_task_ |= step.phase() == Phase::main && step.item->is_settled();
    } else if (step.item->hook && object.spec.is_workload() && object.kind != "CronJob") {
      last_workload_wave_ = std::max(last_workload_wave_, step.wave);
    } else if (holds_back_post(step)) {
      read_init_containers(*step.item);
    }
  }
  if (installs_) {  // An upgrade finds what the install created.
    find_creators(plan);
  }
}

void Signs::read_init_containers(const Item& workload) {
  const auto remember = [&](std::string_view name) {
    named_by_init_container_.try_emplace(name, &workload);
  };
  for (const Container& container : workload.object.spec.containers) {
    if (!container.is_init) {
      continue;
    }
    for_each_name(container.command_line, remember);
    for_each_name(container.environment, remember);
    // An ordinary Job that migrates is not waiting for a migration.
    if (awaits_migration_ == nullptr && !workload.object.is_job() &&
        mentions_migration(container)) {
      awaits_migration_ = &workload;
    }
  }
}

/// For each Secret or ConfigMap that a workload needs and the input lacks, finds the first step
/// that creates it.
void Signs::find_creators(const Plan& plan) {
  ByName lacking;
  for (const Step& step : plan.steps) {
    for (const Reference& reference : step.object().spec.references) {
      if (is_data(reference.kind) && !reference.optional && step.object().spec.is_workload() &&
          holds_back_post(step)) {
        lacking.try_emplace(reference.name, step.item);
      }
    }
  }
  for (const Step& step : plan.steps) {
    if (is_data(step.object().kind)) {
      lacking.erase(step.object().name);
    }
  }
  for (auto step = plan.steps.begin(); step != plan.steps.end() && !lacking.empty(); ++step) {
    for (const std::string_view name : names_created_by(step->object())) {
      if (const auto entry = lacking.extract(name)) {
        waiter_by_creator_.try_emplace(step->item, entry.mapped());
      }
    }
  }
}

const Item* Signs::watcher_of(const Item& task) const {
  const auto found = named_by_init_container_.find(task.object.name);
  return found == named_by_init_container_.end() ? nullptr : found->second;
}

const Item* Signs::waiter_for(const Item& task) const {
  if (const Item* watcher = watcher_of(task)) {
    return watcher;
  }
  if (const auto found = waiter_by_creator_.find(&task); found != waiter_by_creator_.end()) {
    return found->second;
  }
  return migrates(task.object) ? awaits_migration_ : nullptr;
}

bool Signs::looks_needed(const Step& task) const {
  return installs_ && name_prepares(task.object()) && !migrates_first_ &&
         task.wave >= last_workload_wave_;
}

}  // namespace hookfilter
