// Which Jobs and tasks a workload waits for, and which missing objects it creates.

#include <set>
#include <unordered_set>

#include "infer/clues.hpp"
#include "infer/kubectl.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

/// A word of a text that is the name of a Job or a task.
struct Naming {
  std::string_view name;
  bool line_has_job = false;
  bool line_waits = false;
  std::string_view ns;  ///< The one that the command asks about, if it says.
};

/// Whether `job` has its own name for a subcommand, as `check-config` has in `app check-config`.
bool is_subcommand(const Item& job) {
  return std::ranges::any_of(job.object.spec.containers, [&](const Container& container) {
    const ShellScript script(container.command_line);
    return std::ranges::any_of(script.commands(), [&](const ShellCommand& command) {
      return holds(command.words, job.object.name);
    });
  });
}

class WaitFinder {
 public:
  WaitFinder(Inventory& inventory, ContainerTexts& texts) : inventory_(inventory), texts_(texts) {
    for (const Item& item : inventory.items) {
      lacked_.insert(item.lacks.begin(), item.lacks.end());
      if (can_be_awaited(item)) {
        jobs_[item.object.name][inventory.scope_of(item).ns].push_back(&item);
        if (is_subcommand(item)) {
          subcommands_.insert(&item);
        }
      }
    }
    for (const Item& item : inventory.items) {
      if (!can_be_awaited(item) && jobs_.contains(item.object.name) &&
          item.object.group() != kRbacGroup && item.object.kind != "ServiceAccount") {
        shared_names_.emplace(item.scope, item.object.name);
      }
    }
  }

  void find() {
    for (Item& item : inventory_.items) {
      if (!jobs_.empty() && item.object.spec.is_workload()) {
        for (const ContainerText& piece : texts_.of(item)) {
          read(item, piece);
          read_creations(item, piece);
        }
      }
    }
  }

 private:
  static bool can_be_awaited(const Item& item) { return item.is_task() || item.object.is_job(); }

  /// nullopt if the command does something to the Job, or only prints its name.
  std::optional<Naming> naming_of(const ContainerText& piece, std::string_view word) {
    const std::string rest = replace_all(line_around(piece.text, word), word, " ");
    Naming naming{word, speaks_of_jobs(rest), speaks_of_waiting(rest)};
    const ShellCommand* command =
        piece.is_run() ? texts_.script_of(piece).command_with(word) : nullptr;
    if (command == nullptr) {
      return naming;
    }
    if (const auto call = kubectl_call(*command, *piece.container)) {
      naming.ns = call->ns;
      return call->looks() ? std::optional(naming) : std::nullopt;
    }
    const bool is_chat = command->prints() && std::ranges::none_of(command->words, [&](auto text) {
                           return speaks_of_waiting(replace_all(text, word, " "));
                         });
    return is_chat ? std::nullopt : std::optional(naming);
  }

  /// Many workloads can share one text, so it is read once, and only its first names count.
  const std::vector<Naming>& namings_in(const ContainerText& piece) {
    constexpr std::size_t kMostShared = 64;
    const std::string_view text = piece.text;
    const auto entry = namings_.try_emplace(text.data());
    std::vector<Naming>& found = entry.first->second;
    for_each_name(entry.second ? text : "", [&](std::string_view word) {
      if ((piece.source == nullptr || found.size() < kMostShared) && jobs_.contains(word)) {
        if (const std::optional<Naming> naming = naming_of(piece, word)) {
          found.push_back(*naming);
        }
      }
    });
    return found;
  }

  [[nodiscard]] bool is_wait(const Item& waiter, const ContainerText& piece, const Naming& naming,
                             const Item& job) const {
    const bool has_job = naming.line_has_job || speaks_of_jobs(piece.name);
    const bool is_foreign =
        !may_be_one_chart(inventory_.scope_of(job), inventory_.scope_of(waiter));
    if (!has_job && (is_foreign || (piece.is_run() && subcommands_.contains(&job)))) {
      return false;
    }
    // A single word can be a verb, and a shared name can mean the other object.
    const bool means_job = has_job || (contains(naming.name, "-") &&
                                       !shared_names_.contains({waiter.scope, naming.name}));
    if (piece.is_of_init_container()) {
      return means_job || (!waiter.is_task() && piece.source == nullptr);
    }
    return piece.form == ContainerText::Form::variable
               ? means_job && speaks_of_waiting(piece.name)
               : piece.is_run() && has_job && naming.line_waits;
  }

  /// Those of the waiter's own chart, or else the first of another.
  std::vector<const Item*> jobs_meant(const Naming& naming, const ChartScope& home) {
    auto& by_namespace = jobs_[naming.name];
    // A Job that names no namespace may be in any.
    const std::string_view ns = naming.ns.empty() ? home.ns : naming.ns;
    const std::vector<const Item*>& all =
        by_namespace[ns].empty() && !naming.ns.empty() ? by_namespace[""] : by_namespace[ns];
    std::vector<const Item*> own;
    std::ranges::copy_if(all, std::back_inserter(own), [&](const Item* job) {
      return may_be_one_chart(inventory_.scope_of(*job), home);
    });
    return own.empty() && !all.empty() ? std::vector{all.front()} : own;
  }

  void read(Item& waiter, const ContainerText& piece) {
    if (piece.form == ContainerText::Form::file || piece.text.empty()) {
      return;
    }
    const ChartScope& home = inventory_.scope_of(waiter);
    for (const Naming& naming : namings_in(piece)) {
      if (naming.name == waiter.object.name && can_be_awaited(waiter)) {
        continue;
      }
      for (const Item* job : jobs_meant(naming, home)) {
        if (is_wait(waiter, piece, naming, *job) && !waiter.waits_for(*job)) {
          waiter.waits.push_back({job, piece.place()});
          inventory_.items[inventory_.index_of(job)].is_awaited = true;
        }
      }
    }
  }

  /// Any word of a command that says "create" counts, but not what the workload needs to start.
  void read_creations(Item& workload, const ContainerText& piece) {
    if (!piece.is_run() || lacked_.empty()) {
      return;
    }
    const auto entry = creations_.try_emplace(piece.text.data());
    std::set<std::string_view>& names = entry.first->second;
    if (entry.second && has_term(piece.text, {"create"})) {
      for_each_name(piece.text, [&](std::string_view word) {
        if (const auto lacked = lacked_.find(word); lacked != lacked_.end()) {
          names.insert(*lacked);
        }
      });
    }
    for (const std::string_view name : names) {
      if (!holds(workload.lacks, name)) {
        workload.creates.push_back({name, piece.place()});
      }
    }
  }

  Inventory& inventory_;
  ContainerTexts& texts_;
  std::unordered_set<const Item*> subcommands_;
  std::unordered_set<std::string_view> lacked_;
  std::unordered_map<const char*, std::set<std::string_view>> creations_;
  /// By name, and then by namespace.
  std::unordered_map<std::string_view, std::map<std::string_view, std::vector<const Item*>>> jobs_;
  std::set<std::pair<ScopeId, std::string_view>> shared_names_;
  std::unordered_map<const char*, std::vector<Naming>> namings_;
};

}  // namespace

void find_waits(Inventory& inventory, ContainerTexts& texts) {
  WaitFinder(inventory, texts).find();
}

}  // namespace hookfilter
