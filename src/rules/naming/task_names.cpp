// The rule that names a task after its content, so that a changed task is a new object.

#include "rules/naming/task_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/digraph.hpp"
#include "base/text.hpp"
#include "manifest/content.hpp"
#include "manifest/parse.hpp"
#include "rules/checks.hpp"
#include "rules/lifetime/install_only.hpp"
#include "rules/naming/fingerprints.hpp"
#include "rules/naming/mentions.hpp"

namespace hookfilter {

bool is_named_per_release(const Step& step, const Target& target) {
  if (target.renewal != Renewal::name_per_release || !step.is_task()) {
    return false;
  }
  const Hook& hook = step.item->as_hook();
  return hook.lists(Event::upgrade) || hook.with_main || step.is_placed_by_user() ||
         hook.phases(Event::install).size() > 1;
}

namespace {

bool can_be_renamed(const Step& step, const Target& target) {
  const bool is_left_alone =
      step.lifetime == Lifetime::create_once && (target.creates_once || step.is_replaceable);
  return step.is_task() && step.new_name.empty() && !is_left_alone && !step.object().name.empty();
}

bool is_applied_over_itself(const Plan& plan, const Step& step) {
  const Target& target = plan.target;
  const bool is_later_event = deploys(plan.event) && plan.event != Event::install;
  return step.item->volatile_suffix_length > 0 || is_named_per_release(step, target) ||
         step.is_made_ordinary || step.lifetime == Lifetime::create_once ||
         (is_later_event && !target.replaces(step));
}

/// Takes the volatile suffix off a task's name, and off the copies of that name in its own labels
/// and its Pod template. Those would otherwise change its content at each render.
Changes without_volatile_name(const Item& task) {
  if (task.volatile_suffix_length == 0) {
    return {};
  }
  const NodePtr root = parse(task.object.text).root;
  Changes changes;
  const auto add = [&](const Node& node, Path path) {
    if (node.text == task.object.name) {
      changes.push_back({std::move(path), std::string(task.stable_name())});
    }
  };
  const Node& pod = (*root)["spec"]["template"];
  for (const auto& [holder, start] : {std::pair(root.get(), Path{"metadata"}),
                                      std::pair(&pod, Path{"spec", "template", "metadata"})}) {
    const auto below = [&from = start](std::initializer_list<std::string> rest) {
      Path path = from;
      path.insert(path.end(), rest);
      return path;
    };
    add((*holder)["metadata"]["name"], below({"name"}));
    for (const Entry& label : (*holder)["metadata"]["labels"].entries) {
      add(*label.value, below({"labels", label.key->text}));
    }
  }
  for (std::size_t i = 0; i < pod["spec"]["containers"].items.size(); ++i) {
    add((*pod["spec"]["containers"].items[i])["name"],
        {"spec", "template", "spec", "containers", std::to_string(i), "name"});
  }
  return changes;
}

/// The items whose mentions count. Where the plans of two events share one main, both have to come
/// to the same names.
std::vector<const Item*> speakers_in(const Plan& plan) {
  std::vector<bool> speaks(plan.inventory->items.size());
  for (const Step& step : plan.steps) {
    speaks[plan.inventory->index_of(step.item)] = true;
  }
  std::vector<bool> is_dropped(speaks.size());
  for (const Omission& omission : plan.omitted) {
    is_dropped[plan.inventory->index_of(omission.item)] = omission.by_user();
  }
  std::vector<const Item*> speakers;
  for (const Item& item : plan.inventory->items) {
    const std::size_t index = plan.inventory->index_of(&item);
    const bool is_deferred =
        plan.target.picks_hooks() && !is_dropped[index] && item.hook && !item.hook->bundles.empty();
    if (speaks[index] || is_deferred ||
        (plan.target.renewal == Renewal::name_per_release && item.is_installed_or_upgraded())) {
      speakers.push_back(&item);
    }
  }
  return speakers;
}

std::string clause_for(const Mention& obstacle) {
  return fmt::format("{} {}", obstacle.by->object.label(),
                     obstacle.is_sure ? "refers to it and cannot change" : "may refer to it");
}

Finding kept_name(const Mention& obstacle) {
  const Object& speaker = obstacle.by->object;
  return {.message = std::string(kCannotChange),
          .evidence = {fmt::format("It keeps its name because {} ({}).", clause_for(obstacle),
                                   speaker.location.brief())},
          .fixes = {obstacle.is_sure ? fixes::flag("If you will delete it before each change",
                                                   "--ignore", "immutable-job")
                                     : fixes::flag("If that does not mean the task", "--ignore",
                                                   speaker, "immutable-job")}};
}

class TaskNames {
 public:
  TaskNames(const Plan& plan, std::vector<const Step*> tasks, Outcome& outcome)
      : plan_(plan),
        tasks_(std::move(tasks)),
        mentions_(*plan.inventory, speakers_in(plan), tasks_, outcome),
        outcome_(outcome),
        fingerprints_(plan) {
    for (const Step& step : plan.steps) {
      steps_.try_emplace(step.item, &step);
    }
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      unnamed_.try_emplace(tasks_[i]->item, i);
    }
  }

  /// The mention for which `task` has to keep its name, if any.
  [[nodiscard]] std::optional<Mention> obstacle_for(const Step& task) const {
    for (const Mention& mention : mentions_.of(*task.item)) {
      if (!mention.is_sure || !can_change(*mention.by)) {
        return mention;
      }
    }
    return std::nullopt;
  }

  void name_all() {
    for (const StepId position : mentioned_first()) {
      name(*tasks_[position]);
      unnamed_.erase(tasks_[position]->item);
    }
    for (auto& [place, text] : rewritten_) {
      outcome_.change(edits::RewriteItem{place.first, {place.second, text.str()}});
    }
  }

 private:
  /// A scalar, and the words of it that give way to new names.
  struct Rewritten {
    std::string_view old_text;
    std::map<std::size_t, std::pair<std::size_t, std::string>> words;  ///< By offset, with a size.

    [[nodiscard]] std::string str() const {
      std::string text(old_text);
      std::for_each(words.rbegin(), words.rend(), [&](const auto& word) {
        text.replace(word.first, word.second.first, word.second.second);
      });
      return text;
    }
  };

  /// The positions of the tasks, each after those that it mentions: their names are part of it.
  [[nodiscard]] std::vector<StepId> mentioned_first() const {
    std::vector<Digraph::Arc> arcs;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      for (const Mention& mention : mentions_.of(*tasks_[i]->item)) {
        if (const auto by = unnamed_.find(mention.by); by != unnamed_.end() && by->second != i) {
          arcs.push_back({by->second, i});
        }
      }
    }
    return Digraph(tasks_.size(), std::move(arcs)).post_order(indices(tasks_.size()));
  }

  /// Whether `by` can still be applied after a mention in it has changed.
  [[nodiscard]] bool can_change(const Item& by) const {
    const Target& target = plan_.target;
    if (!by.object.runs_to_completion()) {
      return !is_immutable(by.object);
    }
    if (!by.is_task()) {
      return target.replaces_on_refusal && by.object.is_job();
    }
    const auto step = steps_.find(&by);
    return unnamed_.contains(&by) || target.renewal == Renewal::name_per_release ||
           step == steps_.end() || target.replaces(*step->second);
  }

  void name(const Step& task) {
    const Item& item = *task.item;

    const std::vector<Mention> found = mentions_.of(item);
    if (const std::optional<Mention> obstacle = obstacle_for(task)) {
      outcome_.report(item, kept_name(*obstacle));
      return;
    }
    const Changes stabilising = without_volatile_name(item);
    std::string content = is_named_per_release(task, plan_.target)
                              ? fingerprints_.with_release(task, stabilising)
                              : fingerprints_.of(task, mentioned_[&item], stabilising);
    // A task of both phases gets a name for each, or its second run would find it done.
    if (task.home == Phase::post && item.as_hook().lists({task.event, Phase::pre})) {
      content += "post";
    }
    if (!stabilising.empty()) {
      // Two tasks may differ in nothing but their endings.
      content += std::to_string(repeats_[item.object.ns + "/" + content]++);
    }
    for (const Change& change : stabilising) {
      outcome_.change(edits::Rewrite{task.id, change});
    }
    const std::string new_name =
        hashed_name(item.stable_name(), content, longest_name(item.object));
    outcome_.change(edits::Rename{task.id, new_name});
    for (const Mention& mention : found) {
      Rewritten& text = rewritten_[{mention.by, mention.path}];
      text.old_text = mention.scalar->text;
      // Of a task with two runs, only the first is sure to be there at every event.
      text.words.try_emplace(mention.offset, item.object.name.size(), new_name);
      mentioned_[mention.by].push_back(new_name);
    }
    outcome_.report(
        item,
        {.message = std::string(stabilising.empty() ? kCannotChange
                                                    : "has a name that may change at each render"),
         .repair =
             fmt::format("it is named {}{}", new_name,
                         found.empty() ? "" : ", also in " + found.front().by->object.label())});
  }

  const Plan& plan_;
  std::vector<const Step*> tasks_;
  Mentions mentions_;
  Outcome& outcome_;
  Fingerprints fingerprints_;
  std::unordered_map<const Item*, const Step*> steps_;
  std::unordered_map<const Item*, std::size_t> unnamed_;  ///< With their positions in `tasks_`.
  std::unordered_map<const Item*, std::vector<std::string>> mentioned_;  ///< New names, by speaker.
  std::map<std::pair<const Item*, Path>, Rewritten> rewritten_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace

std::vector<std::pair<const Step*, std::string>> unrenamable(const Plan& plan,
                                                             std::vector<const Step*> tasks,
                                                             Outcome& outcome) {
  std::erase_if(tasks, [&](const Step* task) {
    return !can_be_renamed(*task, plan.target) || !outcome.applies_to(*task->item);
  });
  std::vector<std::pair<const Step*, std::string>> found;
  if (tasks.empty()) {
    return found;
  }
  const TaskNames names(plan, tasks, outcome);
  for (const Step* task : tasks) {
    if (const std::optional<Mention> obstacle = names.obstacle_for(*task)) {
      found.emplace_back(task, clause_for(*obstacle));
    }
  }
  return found;
}

void checks::immutable_job(const Plan& plan, Outcome& outcome) {
  // The upgrade holds on to these, so the install has to name them as that does.
  const auto carried = plan.target.upkeep == Upkeep::prunes_install
                           ? watched_install_tasks(*plan.inventory)
                           : std::unordered_set<const Item*>();
  std::vector<const Step*> tasks;
  for (const Step& step : plan.steps) {
    if (can_be_renamed(step, plan.target) && outcome.applies_to(*step.item) &&
        (is_applied_over_itself(plan, step) || carried.contains(step.item))) {
      tasks.push_back(&step);
    }
  }
  if (!tasks.empty()) {
    TaskNames(plan, std::move(tasks), outcome).name_all();
  }
}

}  // namespace hookfilter
