#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "infer/clues.hpp"
#include "infer/sources.hpp"
#include "model/uses.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

using Items = std::vector<const Item*>;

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

/// Whether a task's name says that it removes or checks what is there, as `db-init-cleanup` does.
bool follows_up(const Object& task) {
  return has_term(task.given_name(), {"clean", "cleanup", "cleaner", "delete", "remove", "prune",
                                      "test", "verify", "check", "wait", "notify"});
}

/// An init container that runs a migration itself is not waiting for one.
bool awaits_migration(const Container& container) {
  return container.is_init &&
         (names_migration(container.name) || speaks_of_migration(container.command_line)) &&
         (speaks_of_waiting(container.name) || speaks_of_waiting(container.command_line));
}

template <class Accepts>
Items those(const Items& items, Accepts accepts) {
  Items found;
  std::ranges::copy_if(items, std::back_inserter(found), [&](auto* one) { return accepts(*one); });
  return found;
}

/// That some workloads may need a post task, though none shows that it waits for it.
struct Guess {
  std::string_view basis;
  bool is_strong = false;  ///< It is good enough to move the task.
  Items waiters;
  Reason reason = Reason::prepares;
};

/// Judges the post tasks of one chart scope.
class PostTasks {
 public:
  /// `members` are its tasks and workloads.
  PostTasks(const Inventory& inventory, Items members) : inventory_(inventory) {
    constexpr std::size_t kMostWorkloads = 64;
    std::ranges::sort(members, [](auto* a, auto* b) { return runs_before(*a, *b); });
    for (const Item* item : members) {
      if (item->is_task()) {
        read_task(*item);
      } else if (item->hook) {
        last_hook_workload_ = item;
      } else {
        read_workload(*item);
      }
    }
    workloads_.resize(std::min(workloads_.size(), kMostWorkloads));
    migration_waiters_.resize(std::min(migration_waiters_.size(), kMostWorkloads));
  }

  void judge(Dependencies& found) const {
    // No guess is needed about a task that goes along with a later one.
    bool goes_along = false;
    for (const Item* task : Items(tasks_.rbegin(), tasks_.rend())) {
      const Object& object = task->object;
      goes_along |= is_awaited(*task);
      if (!task->as_hook().lists(Event::install) || follows_up(object)) {
        continue;
      }
      for (const auto& [waiter, container] : migration_waiters_) {
        if (migrates(object)) {
          goes_along = true;
          found.add({{waiter},
                     {task},
                     Reason::waits,
                     Strength::guess,
                     Until::applied,
                     Gate::finish,
                     false,
                     "wait-deadlock",
                     fmt::format("init container {} waits for a migration, and this task looks "
                                 "like one (a guess from names)",
                                 container->name)});
        }
      }
      const std::optional<Guess> guess = goes_along ? std::nullopt : guess_about(*task);
      for (const Item* waiter : guess ? guess->waiters : Items()) {
        found.add({{waiter},
                   {task},
                   guess->reason,
                   guess->is_strong ? Strength::guess : Strength::doubt,
                   Until::applied,
                   Gate::finish,
                   true,
                   "wait-deadlock",
                   std::string(guess->basis)});
      }
    }
  }

 private:
  void read_task(const Item& task) {
    const Hook& hook = task.as_hook();
    if (task.usual_phase() == Phase::pre) {
      migrates_before_main_ |= hook.lists(Event::install) && migrates(task.object);
      return;
    }
    if (first_schema_migration_ == nullptr && migrates(task.object) &&
        speaks_of_database(task.object.given_name())) {
      first_schema_migration_ = &task;
    }
    // A task that an earlier run has moved to main was the first.
    if (first_ == nullptr && (hook.with_main ? task.was_filtered() : hook.lists(Event::install))) {
      first_ = &task;
    }
    if (!hook.with_main) {
      tasks_.push_back(&task);
    }
  }

  void read_workload(const Item& workload) {
    workloads_.push_back(&workload);
    for (const Wait& wait : workload.waits) {
      awaited_.insert(wait.job);
    }
    lacked_.insert(workload.lacks.begin(), workload.lacks.end());
    // An ordinary Job that speaks of a migration is one.
    const std::vector<Container>& containers = workload.object.spec.containers;
    if (const auto container = std::ranges::find_if(containers, awaits_migration);
        container != containers.end() && !workload.object.is_job()) {
      migration_waiters_.emplace_back(&workload, &*container);
    }
  }

  /// Whether the manifests show that a workload waits for it.
  [[nodiscard]] bool is_awaited(const Item& task) const {
    return awaited_.contains(&task) || std::ranges::any_of(task.creates, [&](const Creation& made) {
             return lacked_.contains(made.name);
           });
  }

  [[nodiscard]] bool needs_the_application(const Item& task) const {
    const auto is_store = [&](const Item* workload) {
      return workload->object.traits.ready == Kind::Ready::stateful_set ||
             std::ranges::any_of(task.calls, [&](const Call& call) {
               return call.is_to_store && holds(call.service->backends, workload);
             });
    };
    return std::ranges::any_of(task.calls, &Call::is_to_application) ||
           std::ranges::any_of(task.needs, [&](Identity identity) {
             const Item* needed = inventory_.item_of(identity);
             return needed->object.spec.is_workload() && !needed->object.runs_to_completion() &&
                    !is_store(needed);
           });
  }

  /// The workloads that are likeliest to be the application which `task` prepares.
  [[nodiscard]] Items application_of(const Item& task) const {
    const Items others = those(workloads_, [&](const Item& workload) {
      return !is_named_as_store(workload.object) && !workload.object.runs_to_completion();
    });
    for (const Items& some :
         {those(others, [&](const Item& one) { return share_an_image(task.object, one.object); }),
          those(others, [](const Item& one) { return !keeps_state(one.object); })}) {
      if (!some.empty()) {
        return some;
      }
    }
    return workloads_;
  }

  [[nodiscard]] std::optional<Guess> guess_about(const Item& task) const {
    const Object& object = task.object;
    const bool precedes_workload =
        last_hook_workload_ != nullptr && runs_before(task, *last_hook_workload_);
    if (precedes_workload || needs_the_application(task)) {
      return std::nullopt;
    }
    if (Items clients = makes_buckets(object) ? those(workloads_, uses_buckets) : Items();
        !clients.empty() && workloads_.size() > 1) {
      return Guess{"the word bucket in its name and in a workload's settings", true,
                   std::move(clients)};
    }
    if (migrates_before_main_) {
      return std::nullopt;
    }
    const bool is_first = first_ == &task;
    if (command_migrates(object)) {
      // Another program that follows the migration of the schema usually changes data, while the
      // release runs.
      const Item* schema = first_schema_migration_;
      const bool follows_schema = schema != nullptr && !speaks_of_database(object.given_name()) &&
                                  schema->as_hook().weight < task.as_hook().weight &&
                                  !share_an_image(object, schema->object);
      return Guess{name_prepares(object) ? "its name and its command" : "its command",
                   (is_first || name_prepares(object)) && !follows_schema, application_of(task)};
    }
    if (name_prepares(object)) {
      return Guess{"its name", is_first, application_of(task)};
    }
    return Guess{
        "its first argument", is_first,
        those(workloads_, [&](const Item& one) { return initialises(object, one.object); }),
        Reason::initialises};
  }

  const Inventory& inventory_;
  Items tasks_;
  Items workloads_;  ///< The ordinary ones.
  std::vector<std::pair<const Item*, const Container*>> migration_waiters_;
  std::set<const Item*> awaited_;
  std::set<std::string_view> lacked_;
  const Item* first_ = nullptr;
  const Item* first_schema_migration_ = nullptr;
  const Item* last_hook_workload_ = nullptr;
  bool migrates_before_main_ = false;
};

/// A task needs a Secret or a ConfigMap that the input lacks. Something else may create it: a
/// resource of that name; or, for a task of upgrades alone, a pre-install task with RBAC.
void guess_providers(const Inventory& inventory, Dependencies& found) {
  std::map<std::pair<std::string_view, std::string_view>, const Item*> unknown;
  for (const Item& item : inventory.items) {
    if (item.object.is_of_unknown_kind()) {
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

}  // namespace

void sources::names(const Inventory& inventory, Dependencies& found) {
  std::vector<Items> members(inventory.scopes.size());
  for (const Item& item : inventory.items) {
    if (item.usual_phase() != Phase::setup &&
        (item.is_task() || (item.object.spec.is_workload() && item.object.is_active()))) {
      members[item.scope].push_back(&item);
    }
  }
  for (Items& of_scope : members) {
    if (std::ranges::any_of(of_scope, &Item::is_task)) {
      PostTasks(inventory, std::move(of_scope)).judge(found);
    }
  }
  guess_providers(inventory, found);
}

}  // namespace hookfilter
