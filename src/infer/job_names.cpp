// Which Jobs and tasks a workload waits for, and which missing objects it creates.

#include <set>
#include <unordered_set>

#include "infer/clues.hpp"
#include "model/words.hpp"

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
        jobs_[item.object.name][inventory.scope_of(item).ns].push_back(&item);
      }
    }
    for (const Item& item : inventory.items) {
      if (!can_be_awaited(item) && jobs_.contains(item.object.name) &&
          item.object.group() != kRbacGroup && item.object.kind != "ServiceAccount") {
        shared_names_.emplace(item.scope, item.object.name);
      }
    }
  }

  void find(ContainerTexts& texts) {
    for (Item& item : inventory_.items) {
      if (!jobs_.empty() && item.object.spec.is_workload()) {
        for (const ContainerText& piece : texts.of(item)) {
          read(item, piece);
          read_creations(item, piece);
        }
      }
    }
  }

 private:
  static bool can_be_awaited(const Item& item) { return item.is_task() || item.object.is_job(); }

  /// Many workloads can share one text, so it is read once, and only its first names count.
  const std::vector<Naming>& namings_in(const ContainerText& piece) {
    constexpr std::size_t kMostShared = 64;
    const std::string_view text = piece.text;
    const auto entry = namings_.try_emplace(text.data());
    std::vector<Naming>& found = entry.first->second;
    for_each_name(entry.second ? text : "", [&](std::string_view word) {
      if ((piece.source == nullptr || found.size() < kMostShared) && jobs_.contains(word)) {
        const std::string_view line = line_around(text, word);
        const std::string rest = replace_all(line, word, " ");
        found.push_back({word, speaks_of_jobs(rest), speaks_of_waiting(rest)});
      }
    });
    return found;
  }

  [[nodiscard]] bool is_wait(const Item& waiter, const ContainerText& piece,
                             const Naming& naming) const {
    const bool has_job = naming.line_has_job || speaks_of_jobs(piece.name);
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

  void read(Item& waiter, const ContainerText& piece) {
    if (piece.form == ContainerText::Form::file || piece.text.empty()) {
      return;
    }
    const ChartScope& home = inventory_.scope_of(waiter);
    for (const Naming& naming : namings_in(piece)) {
      if (naming.name == waiter.object.name && can_be_awaited(waiter)) {
        continue;
      }
      for (const Item* job : jobs_[naming.name][home.ns]) {
        if (may_be_one_chart(inventory_.scope_of(*job), home) && is_wait(waiter, piece, naming) &&
            !waiter.waits_for(*job)) {
          waiter.waits.push_back({job, piece.place()});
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
  std::unordered_set<std::string_view> lacked_;
  std::unordered_map<const char*, std::set<std::string_view>> creations_;
  /// By name, and then by namespace.
  std::unordered_map<std::string_view, std::map<std::string_view, std::vector<const Item*>>> jobs_;
  std::set<std::pair<ScopeId, std::string_view>> shared_names_;
  std::unordered_map<const char*, std::vector<Naming>> namings_;
};

}  // namespace

void find_waits(Inventory& inventory, ContainerTexts& texts) { WaitFinder(inventory).find(texts); }

}  // namespace hookfilter
