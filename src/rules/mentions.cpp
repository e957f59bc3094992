#include "rules/mentions.hpp"

#include <array>
#include <set>
#include <unordered_set>

#include "manifest/parse.hpp"
#include "plan/words.hpp"

namespace hookfilter {
namespace {

constexpr auto kNamesOthers = std::to_array<std::string_view>(
    {"name", "generateName", "namespace", "secretName", "claimName", "serviceAccount",
     "serviceAccountName", "serviceName", "priorityClassName", "image", "key", "path", "mountPath",
     "subPath"});
constexpr auto kLabelMaps = std::to_array<std::string_view>({"labels", "matchLabels", "selector"});

bool any_speaks_of_jobs(const Node& list) {
  return std::ranges::any_of(list.items, [](const NodePtr& n) { return speaks_of_jobs(n->text); });
}

using Names = std::unordered_set<std::string_view>;
using NamesByRelease = std::set<std::pair<ReleaseId, std::string_view>>;
using Found = std::vector<std::pair<std::string_view, Mention>>;

/// Walks one object's tree.
class Finder {
 public:
  /// `shared` are the names that an object other than a task has too.
  Finder(const Step& step, const Names& names, const NamesByRelease& shared)
      : step_(step), names_(names), shared_(shared) {}

  Found take() { return std::move(found_); }

  void walk(const Node& node) {
    trail_.push_back(&node);
    for (std::size_t i = 0; i < node.items.size(); ++i) {
      descend(std::to_string(i), *node.items[i]);
    }
    for (const Entry& entry : node.entries) {
      descend(entry.key->text, *entry.value);
    }
    for_each_name(node.text, [&](std::string_view name) {
      if (const auto known = names_.find(name); known != names_.end() && refers(name)) {
        found_.emplace_back(*known, Mention{&step_, path_, is_argument(name)});
      }
    });
    trail_.pop_back();
  }

 private:
  void descend(std::string step, const Node& child) {
    path_.push_back(std::move(step));
    walk(child);
    path_.pop_back();
  }

  /// The key `levels` above the current scalar's own, or "".
  [[nodiscard]] std::string_view key(std::size_t levels) const {
    return levels < path_.size() ? std::string_view(path_[path_.size() - 1 - levels]) : "";
  }

  /// The node `levels` above the current scalar, or the root.
  [[nodiscard]] const Node& above(std::size_t levels) const {
    return *trail_[trail_.size() - 1 - std::min(levels, trail_.size() - 1)];
  }

  [[nodiscard]] bool refers(std::string_view name) const {
    const std::string& text = above(0).text;
    if (step_.is_task() && step_.object().name == name) {
      return contains(lower(text), "job/" + std::string(name));
    }
    if (key(1) == "data" || key(1) == "stringData") {
      return true;
    }
    if (holds(kLabelMaps, key(1))) {
      return key(0).ends_with("job-name");
    }
    if (key(1) == "annotations") {
      if (key(0) == keys::kNeeds) {
        return false;  // No output has it.
      }
      return speaks_of_jobs(key(0)) || speaks_of_jobs(text);
    }
    if (key(1) == "resourceNames") {
      return any_speaks_of_jobs(above(2)["resources"]);
    }
    return !holds(kNamesOthers, key(0)) || (key(0) == "name" && above(1)["kind"].text == "Job");
  }

  /// In `manage.py migrate` the word is a verb, even if a task has that name. So a name that is a
  /// single word, or another object's too, counts only in a command that speaks of Jobs.
  [[nodiscard]] bool is_argument(std::string_view name) const {
    if (above(0).text != name || (key(1) != "args" && key(1) != "command") ||
        !step_.object().spec.is_workload()) {
      return false;
    }
    const bool is_ambiguous = !contains(name, "-") || shared_.contains({step_.item->release, name});
    return !is_ambiguous || any_speaks_of_jobs(above(2)["command"]) ||
           any_speaks_of_jobs(above(2)["args"]);
  }

  const Step& step_;
  const Names& names_;
  const NamesByRelease& shared_;
  Found found_;
  Path path_;
  std::vector<const Node*> trail_;
};

/// Whether its text has one of the names, beyond its own, or an escape that could hide one.
bool is_worth_parsing(const Object& object, const Names& names) {
  std::size_t hits = 0;
  for_each_name(object.text, [&](std::string_view name) { hits += names.count(name); });
  return hits > names.count(object.name) || contains(object.text, "\\");
}

bool has_word(std::string_view text, std::string_view word) {
  bool found = false;
  for_each_name(text, [&](std::string_view name) { found |= name == word; });
  return found;
}

}  // namespace

Mentions::Mentions(const Plan& plan, const std::vector<const Step*>& tasks)
    : inventory_(plan.inventory) {
  Names names;
  for (const Step* task : tasks) {
    names.insert(task->object().name);
    within_release_.try_emplace({task->item->release, task->object().name});
  }
  NamesByRelease shared;
  for (const Step& step : plan.steps) {
    if (!step.is_task() && names.contains(step.object().name)) {
      shared.emplace(step.item->release, step.object().name);
    }
  }
  for (const Step& step : plan.steps) {
    if (step.object().is_crd() || !is_worth_parsing(step.object(), names)) {
      continue;
    }
    Finder finder(step, names, shared);
    finder.walk(*parse(step.object().text).root);
    for (auto& [name, mention] : finder.take()) {
      const auto own = within_release_.find({step.item->release, name});
      (own == within_release_.end() ? strays_[name] : own->second).push_back(std::move(mention));
    }
  }
}

std::vector<Mention> Mentions::of(const Step& task) const {
  std::vector<Mention> mentions = within_release_.at({task.item->release, task.object().name});
  const auto strays = strays_.find(task.object().name);
  if (strays == strays_.end()) {
    return mentions;
  }
  const Release& home = inventory_->release_of(*task.item);
  for (const Mention& stray : strays->second) {
    const Release& other = inventory_->release_of(*stray.by->item);
    if (other.chart != home.chart && !other.chart.empty() && !home.chart.empty()) {
      continue;
    }
    if (other.ns == home.ns) {
      mentions.push_back(stray);
    } else if (has_word(stray.by->object().text, home.ns)) {
      // It may mean the task, but not so surely that it can be rewritten.
      mentions.push_back({stray.by, stray.path});
    }
  }
  return mentions;
}

}  // namespace hookfilter
