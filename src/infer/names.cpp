#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "base/text.hpp"
#include "infer/clues.hpp"
#include "infer/sources.hpp"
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
bool uses_buckets(const Item& workload, ContainerTexts& texts) {
  static const RE2 setting(R"((?i)bucket[_-]?(?:names?)?["']?\s*(?::|=\s*["']?\w))");
  return std::ranges::any_of(texts.of(workload), [](const ContainerText& text) {
    if (text.form == ContainerText::Form::variable) {
      return contains(lower(text.name), "s3_") || has_term(text.name, {"bucket"});
    }
    return text.source != nullptr && text.source->object.is_config_map() &&
           RE2::PartialMatch(text.text, setting);
  });
}

bool name_prepares(const Object& task) {
  const std::string& name = task.given_name();
  return names_migration(name) ||
         has_term(name,
                  {"init", "initdb", "dbinit", "createdb", "setup", "prepare", "bootstrap"}) ||
         (speaks_of_database(name) && has_term(name, {"create", "install", "sync", "upgrade"}));
}

/// Whether a task removes or checks what is there, as `db-init-cleanup` does.
bool follows_up(const Object& task) {
  return has_term(task.given_name(),
                  {"clean", "cleanup", "cleaner", "delete", "remove", "prune", "test", "verify",
                   "check", "validate", "validation", "lint", "wait", "notify"});
}

/// Whether the commands of `task` show that it cannot end before `workload` runs.
bool is_seen_to_need(const Item& task, const Item& workload) {
  return std::ranges::any_of(
             task.handles,
             [&](const Handling& one) { return one.is_required && one.object == &workload; }) ||
         std::ranges::any_of(task.calls, [&](const Call& call) {
           return call.certainty == Call::Certainty::command && !call.is_to_store &&
                  holds(call.service->backends, &workload);
         });
}

/// An init container that runs a migration itself is not waiting for one.
bool awaits_migration(const Container& container) {
  return container.is_init &&
         (names_migration(container.name) || speaks_of_migration(container.command_line)) &&
         (speaks_of_waiting(container.name) || speaks_of_waiting(container.command_line));
}

/// A workload that names several Jobs to wait for is likely to name all that it needs.
bool lists_other_jobs(const Item& workload) { return workload.waits.size() > 1; }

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
  bool is_unlikely = false;  ///< Something speaks against it, so it is not worth a warning.
};

/// Judges the post tasks of one chart scope.
class PostTasks {
 public:
  /// `members` are its tasks and workloads.
  PostTasks(const Inventory& inventory, ContainerTexts& texts, Items members)
      : inventory_(inventory), texts_(texts) {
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
      const bool may_be_awaited = !migration_waiters_.empty() && migrates(object) &&
                                  std::ranges::none_of(migration_waiters_, [&](const auto& waiter) {
                                    return is_seen_to_need(*task, *waiter.first);
                                  });
      for (const auto& [waiter, container] : migration_waiters_) {
        if (may_be_awaited) {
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
      const Items objectors = guess ? earlier_users_of(guess->waiters, *task) : Items();
      const bool is_strong = guess && guess->is_strong && objectors.empty();
      for (const Item* waiter : guess ? guess->waiters : Items()) {
        found.add({{waiter},
                   {task},
                   guess->reason,
                   is_strong ? Strength::guess : Strength::doubt,
                   Until::applied,
                   Gate::finish,
                   true,
                   "wait-deadlock",
                   std::string(guess->basis),
                   !is_strong && (guess->is_unlikely || lists_other_jobs(*waiter)),
                   objectors});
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
      constexpr std::size_t kMostUsers = 16;
      if (users_.size() < kMostUsers && hook.lists(Event::install) &&
          (!task.calls.empty() || !task.handles.empty() || starts_cron_job(task.object))) {
        users_.push_back(&task);
      }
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
    const auto is_application = [&](const Item* item) {
      return item->object.spec.is_workload() && !item->object.runs_to_completion() &&
             !is_store(item);
    };
    return starts_cron_job(task.object) ||
           std::ranges::any_of(task.calls, &Call::is_to_application) ||
           std::ranges::any_of(task.handles,
                               [&](const Handling& one) {
                                 return one.is_required && is_application(one.object) &&
                                        !is_named_as_store(one.object->object);
                               }) ||
           std::ranges::any_of(task.needs, [&](Identity identity) {
             return is_application(inventory_.item_of(identity));
           });
  }

  /// The tasks before `task` that take `workloads` to be running, so that those start without it.
  [[nodiscard]] Items earlier_users_of(const Items& workloads, const Item& task) const {
    return those(users_, [&](const Item& earlier) {
      return runs_before(earlier, task) &&
             (starts_cron_job(earlier.object) || std::ranges::any_of(workloads, [&](auto* one) {
                return is_seen_to_need(earlier, *one);
              }));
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

  /// The workloads that need the buckets of `task`. What it calls is the store, and no client.
  [[nodiscard]] Items bucket_clients(const Item& task) const {
    if (workloads_.size() < 2) {
      return {};
    }
    return those(workloads_, [&](const Item& one) {
      return uses_buckets(one, texts_) &&
             std::ranges::none_of(task.calls,
                                  [&](const Call& call) {
                                    return call.is_real() && holds(call.service->backends, &one);
                                  }) &&
             !is_seen_to_need(task, one);
    });
  }

  [[nodiscard]] std::optional<Guess> guess_about(const Item& task) const {
    const Object& object = task.object;
    const bool precedes_workload =
        last_hook_workload_ != nullptr && runs_before(task, *last_hook_workload_);
    if (precedes_workload) {
      return std::nullopt;
    }
    if (Items clients = makes_buckets(object) ? bucket_clients(task) : Items(); !clients.empty()) {
      return Guess{"the word bucket in its name and in a workload's settings",
                   first_ == &task || !needs_the_application(task), std::move(clients)};
    }
    if (migrates_before_main_ || needs_the_application(task)) {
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
                   (is_first || name_prepares(object)) && !follows_schema, application_of(task),
                   Reason::prepares, follows_schema};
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
  ContainerTexts& texts_;
  Items tasks_;
  Items users_;      ///< The first of those tasks that may need a workload.
  Items workloads_;  ///< The ordinary ones.
  std::vector<std::pair<const Item*, const Container*>> migration_waiters_;
  std::set<const Item*> awaited_;
  std::set<std::string_view> lacked_;
  const Item* first_ = nullptr;
  const Item* first_schema_migration_ = nullptr;
  const Item* last_hook_workload_ = nullptr;
  bool migrates_before_main_ = false;
};

}  // namespace

void sources::names(const Inventory& inventory, ContainerTexts& texts, Dependencies& found) {
  std::vector<Items> members(inventory.scopes.size());
  for (const Item& item : inventory.items) {
    if (item.usual_phase() != Phase::setup &&
        (item.is_task() || (item.object.spec.is_workload() && item.object.is_active()))) {
      members[item.scope].push_back(&item);
    }
  }
  for (Items& of_scope : members) {
    if (std::ranges::any_of(of_scope, &Item::is_task)) {
      PostTasks(inventory, texts, std::move(of_scope)).judge(found);
    }
  }
}

}  // namespace hookfilter
