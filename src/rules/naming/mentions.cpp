#include "rules/naming/mentions.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <unordered_set>

#include "manifest/parse.hpp"
#include "manifest/script.hpp"
#include "model/permissions.hpp"
#include "model/words.hpp"
#include "rules/naming/meaning.hpp"

namespace hookfilter {
namespace {

constexpr auto kNamesOthers = std::to_array<std::string_view>(
    {"name", "generateName", "namespace", "secretName", "claimName", "serviceAccount",
     "serviceAccountName", "serviceName", "priorityClassName", "image", "key", "path", "mountPath",
     "subPath"});

using Names = std::unordered_set<std::string_view>;
using NamesByRelease = std::set<std::pair<ScopeId, std::string_view>>;
using Found = std::vector<std::pair<std::string_view, Mention>>;

std::string_view before_word(std::string_view text, std::string_view word) {
  return text.substr(0, static_cast<std::size_t>(word.data() - text.data()));
}

/// A container's `command` and `args`, joined by spaces, up to the node `end`.
std::string command_of(const Node& container, const Node* end = nullptr) {
  std::string text;
  for (const std::string_view field : {"command", "args"}) {
    for (const NodePtr& word : container[field].items) {
      if (word.get() == end) {
        return text;
      }
      text += word->text + " ";
    }
  }
  return text;
}

/// Walks one object's tree.
class Finder {
 public:
  /// `common` are the names that can stand for something else too.
  Finder(const Item& item, const Names& names, const NamesByRelease& common, bool reads_jobs)
      : item_(item), names_(names), common_(common), reads_jobs_(reads_jobs) {}

  Found take() { return std::move(found_); }

  void walk(const NodePtr& node) {
    trail_.push_back(node.get());
    for (std::size_t i = 0; i < node->items.size(); ++i) {
      descend(std::to_string(i), node->items[i]);
    }
    for (const Entry& entry : node->entries) {
      descend(entry.key->text, entry.value);
    }
    surroundings_.reset();
    for_each_name(node->text, [&](std::string_view word) {
      const auto known = names_.find(word);
      if (const Meaning meaning = known == names_.end() ? Meaning::other : meaning_here(word);
          meaning != Meaning::other) {
        found_.emplace_back(*known,
                            Mention{&item_, path_, node, before_word(node->text, word).size(),
                                    meaning == Meaning::task});
      }
    });
    trail_.pop_back();
  }

 private:
  void descend(std::string step, const NodePtr& child) {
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

  [[nodiscard]] bool is_argument() const { return key(1) == "args" || key(1) == "command"; }
  [[nodiscard]] bool is_variable() const { return key(2) == "env" && key(0) == "value"; }
  [[nodiscard]] bool is_common(std::string_view name) const {
    return !contains(name, "-") || common_.contains({item_.scope, name});
  }

  Meaning meaning_here(std::string_view word) {
    const auto task_if = [](bool is_so) { return is_so ? Meaning::task : Meaning::other; };
    const bool is_itself = item_.is_task() && item_.object.name == word;
    if (key(1) == "data" || key(1) == "stringData") {
      return meaning_in_text(word, is_itself);
    }
    if (has_term(key(1), {"labels", "selector"})) {
      return task_if(key(0).ends_with("job-name") && !is_itself);
    }
    if (key(1) == "values" && key(3) == "matchExpressions") {
      return task_if(above(2)["key"].text.ends_with("job-name") && !is_itself);
    }
    if (key(1) == "annotations") {
      // No output has our own annotation.
      const bool may_refer = key(0) != keys::kNeeds && !is_itself &&
                             (speaks_of_jobs(key(0)) || speaks_of_jobs(above(0).text));
      return may_refer ? meaning_in_text(word, false) : Meaning::other;
    }
    if (key(1) == "resourceNames") {
      return meaning_in_rule(word, above(2)["resources"].items);
    }
    if (holds(kNamesOthers, key(0))) {
      return task_if(key(0) == "name" && above(1)["kind"].text == "Job");
    }
    return meaning_in_text(word, is_itself);
  }

  /// A rule for Jobs and other kinds may need the old name for one of those.
  [[nodiscard]] Meaning meaning_in_rule(std::string_view name,
                                        const std::vector<NodePtr>& resources) const {
    const auto is_job = [](const NodePtr& resource) { return resource->text.starts_with("jobs"); };
    if (std::ranges::none_of(resources, is_job)) {
      return Meaning::other;
    }
    return std::ranges::all_of(resources, is_job) || !is_common(name) ? Meaning::task
                                                                      : Meaning::doubtful;
  }

  /// What all the words of the current scalar have in common.
  [[nodiscard]] Occurrence read_surroundings() const {
    const bool is_in_container = is_argument() || is_variable();
    const Node& container = above(is_argument() ? 2 : 3);
    const std::string command = is_in_container ? command_of(container) : "";
    const std::string text = is_in_container
                                 ? command + container["name"].text + " " + container["image"].text
                                 : above(0).text;
    // The key of a script is the name of a file, which says nothing about one word of it.
    const bool has_key = !contains(trim(above(0).text), "\n") && !is_argument();
    const std::string_view field = !has_key ? "" : key(above(1).is_sequence() ? 1 : 0);
    Occurrence around{.key = is_variable() ? above(1)["name"].string() : field,
                      .is_near_jobs = has_term(text, {"job", "jobs"}),
                      .is_near_waiting = speaks_of_waiting(text) || contains(text, "kubectl"),
                      .may_watch = reads_jobs_ || holds(path_, "initContainers")};
    around.is_passed_as_job = is_variable() && passes_as_job(command, around.key);
    return around;
  }

  Meaning meaning_in_text(std::string_view word, bool is_itself) {
    if (!surroundings_) {
      surroundings_ = read_surroundings();
    }
    const std::string& text = above(0).text;
    const std::string_view start = before_word(text, word);
    // An argument of one word continues the command. A longer one is a script of its own.
    const bool continues_command = is_argument() && (start.empty() || !contains(text, " "));
    const std::string command =
        continues_command ? command_of(above(2), &above(0)).append(start) : "";
    Occurrence occurrence = *surroundings_;
    occurrence.before = continues_command ? command : start;
    occurrence.after = std::string_view(text).substr(start.size() + word.size());
    occurrence.is_whole_value = trim(text) == word;
    occurrence.is_distinct = !is_common(word);
    occurrence.is_in_task_itself = is_itself;
    occurrence.has_volatile_suffix = without_volatile_suffix(word) != word;
    const Meaning meaning = meaning_of(occurrence);
    // A comment counts only where it is already a part of a task's hashed name.
    const bool is_hashed = meaning == Meaning::task && item_.is_task();
    return ends_in_comment(start) && !is_hashed ? Meaning::other : meaning;
  }

  const Item& item_;
  const Names& names_;
  const NamesByRelease& common_;
  bool reads_jobs_;
  Found found_;
  Path path_;
  std::vector<const Node*> trail_;
  std::optional<Occurrence> surroundings_;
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

/// Whether a task has its own name as a whole argument, which makes that a subcommand.
bool runs_own_name(const Object& task) {
  return std::ranges::any_of(task.spec.containers, [&](const Container& container) {
    return holds(split(container.command_line, ' '), task.name);
  });
}

}  // namespace

Mentions::Mentions(const Inventory& inventory, std::span<const Item* const> speakers,
                   std::span<const Step* const> tasks, const Outcome& outcome)
    : inventory_(&inventory) {
  Names names;
  NamesByRelease common;
  for (const Step* task : tasks) {
    const Object& object = task->object();
    names.insert(object.name);
    within_release_.try_emplace({task->item->scope, object.name});
    if (runs_own_name(object)) {
      common.emplace(task->item->scope, object.name);
    }
  }
  for (const Item* item : speakers) {
    // Nothing but a field of its own names a ServiceAccount or a role.
    const Object& object = item->object;
    if (!item->is_task() && names.contains(object.name) && object.group() != kRbacGroup &&
        !object.is("", "ServiceAccount")) {
      common.emplace(item->scope, object.name);
    }
  }
  Permitted reads_jobs(inventory, "get", "batch", "jobs");
  for (const Item* item : speakers) {
    if (item->object.is_crd() || !outcome.applies_to(*item) ||
        !is_worth_parsing(item->object, names)) {
      continue;
    }
    Finder finder(*item, names, common, item->object.spec.is_workload() && reads_jobs.has(*item));
    finder.walk(parse(item->object.text).root);
    for (auto& [name, mention] : finder.take()) {
      const auto own = within_release_.find({item->scope, name});
      (own == within_release_.end() ? strays_[name] : own->second).push_back(std::move(mention));
    }
  }
}

std::vector<Mention> Mentions::of(const Item& task) const {
  std::vector<Mention> mentions = within_release_.at({task.scope, task.object.name});
  const auto strays = strays_.find(task.object.name);
  if (strays == strays_.end()) {
    return mentions;
  }
  const ChartScope& home = inventory_->scope_of(task);
  for (const Mention& stray : strays->second) {
    const ChartScope& other = inventory_->scope_of(*stray.by);
    // From another namespace it may mean the task, but not so surely that it can be rewritten.
    if (may_be_one_chart(other, home) &&
        (other.ns == home.ns || has_word(stray.by->object.text, home.ns))) {
      mentions.push_back(stray);
      mentions.back().is_sure &= other.ns == home.ns;
    }
  }
  return mentions;
}

}  // namespace hookfilter
