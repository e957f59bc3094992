#include "rules/mentions.hpp"

#include <array>
#include <unordered_set>

#include "manifest/parse.hpp"
#include "rules/words.hpp"

namespace hookfilter {
namespace {

constexpr auto kNamesOthers = std::to_array<std::string_view>(
    {"name", "generateName", "namespace", "secretName", "claimName", "serviceAccount",
     "serviceAccountName", "serviceName", "priorityClassName", "image", "key", "path", "mountPath",
     "subPath"});
constexpr auto kLabelMaps = std::to_array<std::string_view>({"labels", "matchLabels", "selector"});

bool speaks_of_jobs(std::string_view text) { return contains(lower(text), "job"); }

bool any_speaks_of_jobs(const Node& list) {
  return std::ranges::any_of(list.items, [](const NodePtr& n) { return speaks_of_jobs(n->text); });
}

/// Walks one object's tree.
class Finder {
 public:
  Finder(Step& step, Mentions& mentions, const std::unordered_set<std::string_view>& shared)
      : step_(step), mentions_(mentions), shared_(shared) {}

  void walk(const Node& node) {
    trail_.push_back(&node);
    for (std::size_t i = 0; i < node.items.size(); ++i) {
      descend(std::to_string(i), *node.items[i]);
    }
    for (const Entry& entry : node.entries) {
      descend(entry.key->text, *entry.value);
    }
    for_each_name(node.text, [&](std::string_view name) {
      if (const auto found = mentions_.find(name); found != mentions_.end() && refers(name)) {
        found->second.push_back({&step_, path_, is_argument(name)});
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
    const bool is_ambiguous = !contains(name, "-") || shared_.contains(name);
    return !is_ambiguous || any_speaks_of_jobs(above(2)["command"]) ||
           any_speaks_of_jobs(above(2)["args"]);
  }

  Step& step_;
  Mentions& mentions_;
  const std::unordered_set<std::string_view>& shared_;
  Path path_;
  std::vector<const Node*> trail_;
};

}  // namespace

Mentions find_mentions(Plan& plan, const std::vector<Step*>& tasks) {
  Mentions mentions;
  for (const Step* task : tasks) {
    mentions.try_emplace(task->object().name);
  }
  std::unordered_set<std::string_view> shared;
  for (const Step& step : plan.steps) {
    if (!step.is_task() && mentions.contains(step.object().name)) {
      shared.insert(step.object().name);
    }
  }
  for (Step& step : plan.steps) {
    const Object& object = step.object();
    if (object.is_crd()) {
      continue;
    }
    // Only an object whose text has one of the names, beyond its own, is worth a tree; or one
    // with an escape, which can hide a name.
    std::size_t hits = 0;
    for_each_name(object.text, [&](std::string_view name) { hits += mentions.count(name); });
    if (hits > mentions.count(object.name) || contains(object.text, "\\")) {
      Finder(step, mentions, shared).walk(*parse(object.text).root);
    }
  }
  return mentions;
}

}  // namespace hookfilter
