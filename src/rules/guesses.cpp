#include "rules/guesses.hpp"

#include <algorithm>

#include "plan/clues.hpp"
#include "plan/words.hpp"
#include "rules/waits.hpp"

namespace hookfilter {
namespace {

bool has_init_argument(const Container& container) {
  const std::string_view line = container.command_line;
  const std::string_view rest = line.substr(std::min(line.find(' '), line.size()));
  return !container.is_init && (rest.starts_with(" init ") || rest.starts_with(" bootstrap "));
}

bool speaks_of_buckets(std::string_view text) { return has_term(text, {"bucket", "buckets"}); }

bool makes_buckets(const Object& task) {
  return speaks_of_buckets(task.given_name()) ||
         std::ranges::any_of(task.spec.containers, speaks_of_buckets, &Container::name);
}

/// Whether a workload is set up as the client of an object store, and not as that store.
bool uses_buckets(const Item& workload) {
  const auto is_setting = [](const Variable& variable) {
    return contains(lower(variable.name), "s3_") || has_term(variable.name, {"bucket"});
  };
  return std::ranges::any_of(workload.object.spec.containers,
                             [&](const Container& container) {
                               return std::ranges::any_of(container.environment, is_setting);
                             }) ||
         std::ranges::any_of(workload.referents, [](const Item* used) {
           return used != nullptr && used->object.is_config_map() &&
                  contains(used->object.text, "bucket_name");
         });
}

bool name_prepares(const Object& task) {
  const std::string& name = task.given_name();
  return names_migration(name) ||
         has_term(name,
                  {"init", "initdb", "dbinit", "createdb", "setup", "prepare", "bootstrap"}) ||
         (speaks_of_database(name) && has_term(name, {"create", "install", "sync", "upgrade"}));
}

}  // namespace

bool follows_up(const Object& task) {
  return has_term(task.given_name(), {"clean", "cleanup", "cleaner", "delete", "remove", "prune",
                                      "test", "verify", "check", "wait", "notify"});
}

bool initialises(const Object& task, const Object& server) {
  return (has_term(task.given_name(), {"init", "bootstrap"}) ||
          std::ranges::any_of(task.spec.containers, has_init_argument)) &&
         share_an_image(task, server);
}

Guesses::Guesses(const Plan& plan)
    : inventory_(plan.inventory),
      installs_(plan.may_install()),
      is_for_helm_(plan.consumer.runs_helm_hooks()),
      releases_(plan.inventory->releases.size()) {
  constexpr std::size_t kMostWorkloads = 64;
  for (const Step& step : plan.steps) {
    OfRelease& release = releases_[step.item->release];
    if (step.is_task()) {
      read_task(step);
    } else if (holds_back_post(step) && release.workloads.size() < kMostWorkloads) {
      release.workloads.push_back(&step);
    } else if (step.item->hook && step.object().spec.is_workload() && step.object().is_active()) {
      release.last_hook_workload = std::max(release.last_hook_workload, step.wave);
    }
  }
}

void Guesses::read_task(const Step& task) {
  OfRelease& release = releases_[task.item->release];
  const bool installs = task.item->as_hook().lists(Event::install);
  if (task.home == Phase::pre) {
    release.migrates_before_main |= installs && migrates(task.object());
    return;
  }
  if (release.first_schema_migration == nullptr && migrates(task.object()) &&
      speaks_of_database(task.object().given_name())) {
    release.first_schema_migration = &task;
  }
  // A task that an earlier run has moved to main was the first.
  const bool counts =
      task.home == Phase::post ? installs : task.placement == Placement::earlier_run;
  if (release.first_post_task == nullptr && counts) {
    release.first_post_task = &task;
  }
}

bool Guesses::needs_the_application(const Item& task) const {
  const auto is_store = [&](const Item* workload) {
    return workload->object.traits.ready == Kind::Ready::stateful_set ||
           std::ranges::any_of(task.calls, [&](const Call& call) {
             return call.is_to_store && holds(call.service->backends, workload);
           });
  };
  return std::ranges::any_of(task.calls, &Call::is_to_application) ||
         std::ranges::any_of(task.needs, [&](Identity identity) {
           const Item* needed = inventory_->item_of(identity);
           return needed->object.spec.is_workload() && !needed->object.runs_to_completion() &&
                  !is_store(needed);
         });
}

std::optional<Guess> Guesses::about(const Step& task) const {
  const OfRelease& release = releases_[task.item->release];
  const Object& object = task.object();
  if (!installs_ || release.workloads.empty() || task.wave < release.last_hook_workload ||
      follows_up(object) || needs_the_application(*task.item)) {
    return std::nullopt;
  }
  const auto any_workload = [&](auto holds_for) {
    return std::ranges::any_of(release.workloads,
                               [&](const Step* w) { return holds_for(*w->item); });
  };
  if (makes_buckets(object) && release.workloads.size() > 1 && any_workload(uses_buckets)) {
    return Guess{"the word bucket in its name and in a workload's settings", true};
  }
  if (release.migrates_before_main) {
    return std::nullopt;
  }
  const bool is_first = release.first_post_task == &task;
  if (command_migrates(object)) {
    // Another program that follows the migration of the schema usually changes data, while the
    // release runs.
    const Step* schema = release.first_schema_migration;
    const bool follows_schema = schema != nullptr && !speaks_of_database(object.given_name()) &&
                                schema->item->as_hook().weight < task.item->as_hook().weight &&
                                !share_an_image(object, schema->object());
    return Guess{name_prepares(object) ? "its name and its command" : "its command",
                 (is_first || name_prepares(object)) && !follows_schema};
  }
  if (name_prepares(object)) {
    return Guess{"its name", is_first};
  }
  if (any_workload([&](const Item& workload) { return initialises(object, workload.object); })) {
    // Such a command may wipe what is there, and Helm would run it again as an ordinary Job.
    return Guess{"its first argument", is_first && !is_for_helm_};
  }
  return std::nullopt;
}

}  // namespace hookfilter
