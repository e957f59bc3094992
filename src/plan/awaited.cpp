// Which Jobs and tasks a workload waits for, and which missing objects it creates.

#include <algorithm>
#include <set>
#include <unordered_set>

#include "plan/clues.hpp"
#include "plan/words.hpp"

namespace hookfilter {
namespace {

/// A word of a text that is the name of a Job or a task.
struct Naming {
  std::string_view name;
  bool line_has_job = false;
  bool line_waits = false;
};

class WaitFinder {
 public:
  explicit WaitFinder(Inventory& inventory) : inventory_(inventory) {
    for (const Item& item : inventory.items) {
      lacked_.insert(item.lacks.begin(), item.lacks.end());
      if (can_be_awaited(item)) {
        jobs_[item.object.name][inventory.release_of(item).ns].push_back(&item);
      }
    }
    for (const Item& item : inventory.items) {
      if (!can_be_awaited(item) && jobs_.contains(item.object.name) &&
          item.object.group() != kRbacGroup && item.object.kind != "ServiceAccount") {
        shared_names_.emplace(item.release, item.object.name);
      }
    }
  }

  void find(Passages& passages) {
    for (Item& item : inventory_.items) {
      if (!jobs_.empty() && item.object.spec.is_workload()) {
        for (const Passage& passage : passages.of(item)) {
          read(item, passage);
          read_creations(item, passage);
        }
      }
    }
  }

 private:
  static bool can_be_awaited(const Item& item) { return item.is_task() || item.object.is_job(); }

  /// Many workloads can share one text, so it is read once, and only its first names count.
  const std::vector<Naming>& namings_in(const Passage& passage) {
    constexpr std::size_t kMostShared = 64;
    const std::string_view text = passage.text;
    const auto entry = namings_.try_emplace(text.data());
    std::vector<Naming>& found = entry.first->second;
    for_each_name(entry.second ? text : "", [&](std::string_view word) {
      if ((passage.source == nullptr || found.size() < kMostShared) && jobs_.contains(word)) {
        const std::string_view line = line_around(text, word);
        const std::string rest = replace_all(line, word, " ");
        found.push_back({word, speaks_of_jobs(rest), speaks_of_waiting(rest)});
      }
    });
    return found;
  }

  [[nodiscard]] bool is_wait(const Item& waiter, const Passage& passage,
                             const Naming& naming) const {
    const bool has_job = naming.line_has_job || speaks_of_jobs(passage.name);
    // A single word can be a verb, and a shared name can mean the other object.
    const bool means_job = has_job || (contains(naming.name, "-") &&
                                       !shared_names_.contains({waiter.release, naming.name}));
    if (passage.is_of_init_container()) {
      return means_job || (!waiter.is_task() && passage.source == nullptr);
    }
    return passage.form == Passage::Form::variable
               ? means_job && speaks_of_waiting(passage.name)
               : passage.is_run() && has_job && naming.line_waits;
  }

  void read(Item& waiter, const Passage& passage) {
    if (passage.form == Passage::Form::file || passage.text.empty()) {
      return;
    }
    const Release& home = inventory_.release_of(waiter);
    for (const Naming& naming : namings_in(passage)) {
      if (naming.name == waiter.object.name && can_be_awaited(waiter)) {
        continue;
      }
      for (const Item* job : jobs_[naming.name][home.ns]) {
        if (may_be_one_chart(inventory_.release_of(*job), home) &&
            is_wait(waiter, passage, naming) && !waiter.waits_for(*job)) {
          waiter.waits.push_back({job, passage.place()});
        }
      }
    }
  }

  /// Any word of a command that says "create" counts, but not what the workload needs to start.
  void read_creations(Item& workload, const Passage& passage) {
    if (!passage.is_run() || lacked_.empty()) {
      return;
    }
    const auto entry = creations_.try_emplace(passage.text.data());
    std::set<std::string_view>& names = entry.first->second;
    if (entry.second && has_term(passage.text, {"create"})) {
      for_each_name(passage.text, [&](std::string_view word) {
        if (const auto lacked = lacked_.find(word); lacked != lacked_.end()) {
          names.insert(*lacked);
        }
      });
    }
    for (const std::string_view name : names) {
      if (!holds(workload.lacks, name)) {
        workload.creates.push_back({name, passage.place()});
      }
    }
  }

  Inventory& inventory_;
  std::unordered_set<std::string_view> lacked_;
  std::unordered_map<const char*, std::set<std::string_view>> creations_;
  /// By name, and then by namespace.
  std::unordered_map<std::string_view, std::map<std::string_view, std::vector<const Item*>>> jobs_;
  std::set<std::pair<ReleaseId, std::string_view>> shared_names_;
  std::unordered_map<const char*, std::vector<Naming>> namings_;
};

}  // namespace

void find_waits(Inventory& inventory, Passages& passages) { WaitFinder(inventory).find(passages); }

}  // namespace hookfilter
