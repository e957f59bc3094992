// The rule that names a task after its content, so that a changed task is a new object.

#include "rules/task_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "manifest/parse.hpp"
#include "plan/schedule.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/fingerprints.hpp"
#include "rules/mentions.hpp"
#include "rules/waits.hpp"

namespace hookfilter {

bool is_named_per_release(const Step& step, const Behaviour& consumer) {
  if (!consumer.repeats_steps || !step.is_task()) {
    return false;
  }
  const Hook& hook = step.item->as_hook();
  return hook.lists(Event::upgrade) || hook.with_main || step.is_placed_by_user() ||
         hook.phases(Event::install).size() > 1;
}

namespace checks {
namespace {

/// Whether the consumer deletes and creates `task` when it has changed.
bool is_replaced(const Step& task, const Behaviour& consumer) {
  return consumer.replaces_tasks && task.lifetime != Lifetime::create_once &&
         (!consumer.replaces_only_jobs || task.object().is_job()) &&
         !under_helm::becomes_ordinary(task, consumer);
}

bool can_be_renamed(const Step& step, const Behaviour& consumer) {
  const bool is_left_alone = step.lifetime == Lifetime::create_once && consumer.creates_once;
  return step.is_task() && step.new_name.empty() && !is_left_alone && !step.object().name.empty() &&
         !step.item->ignores("immutable-job");
}

bool is_applied_over_itself(const Plan& plan, const Step& step) {
  const Behaviour& consumer = plan.consumer;
  const bool is_later_event = deploys(plan.event) && plan.event != Event::install;
  return step.item->passing_ending > 0 || is_named_per_release(step, consumer) ||
         under_helm::becomes_ordinary(step, consumer) || step.lifetime == Lifetime::create_once ||
         (is_later_event && !is_replaced(step, consumer));
}

/// Takes the passing ending off a task's name, and off the copies of that name in its own labels
/// and its Pod template. Those would otherwise change its content at each render.
Changes without_passing_name(const Item& task) {
  if (task.passing_ending == 0) {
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
  for (const Step& step : plan.deferred) {
    if (plan.consumer.runs_helm_hooks()) {
      speaks[plan.inventory->index_of(step.item)] = true;
    }
  }
  std::vector<const Item*> speakers;
  for (const Item& item : plan.inventory->items) {
    if (speaks[plan.inventory->index_of(&item)] ||
        (plan.consumer.repeats_steps && item.is_installed_or_upgraded())) {
      speakers.push_back(&item);
    }
  }
  return speakers;
}

class TaskNames {
 public:
  TaskNames(const Plan& plan, std::vector<const Step*> tasks)
      : plan_(plan),
        tasks_(std::move(tasks)),
        mentions_(*plan.inventory, speakers_in(plan), tasks_),
        outcome_(plan),
        fingerprints_(plan) {
    for (const Step& step : plan.steps) {
      steps_.try_emplace(step.item, &step);
    }
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      unnamed_.try_emplace(tasks_[i]->item, i);
    }
  }

  Outcome name_all() {
    for (const StepId position : mentioned_first()) {
      name(*tasks_[position]);
      unnamed_.erase(tasks_[position]->item);
    }
    for (auto& [place, text] : rewritten_) {
      outcome_.change(edits::RewriteItem{place.first, {place.second, text.str()}});
    }
    return std::move(outcome_);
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
    std::vector<Edge> edges;
    for (std::size_t i = 0; i < tasks_.size(); ++i) {
      for (const Mention& mention : mentions_.of(*tasks_[i]->item)) {
        if (const auto by = unnamed_.find(mention.by); by != unnamed_.end() && by->second != i) {
          edges.push_back({i, by->second});
        }
      }
    }
    std::vector<const Edge*> pointers;
    std::ranges::transform(edges, std::back_inserter(pointers), [](const Edge& e) { return &e; });
    std::vector<StepId> order(tasks_.size());
    std::iota(order.begin(), order.end(), 0);
    return in_order(order, pointers, tasks_.size());
  }

  /// Whether `by` can still be applied after a mention in it has changed.
  [[nodiscard]] bool can_change(const Item& by) const {
    const Behaviour& consumer = plan_.consumer;
    if (!by.object.runs_to_completion()) {
      return !is_immutable(by.object);
    }
    if (!by.is_task()) {
      return consumer.replaces_on_refusal && by.object.is_job();
    }
    const auto step = steps_.find(&by);
    return unnamed_.contains(&by) || consumer.repeats_steps || step == steps_.end() ||
           is_replaced(*step->second, consumer);
  }

  void name(const Step& task) {
    const Item& item = *task.item;

    const std::vector<Mention> found = mentions_.of(item);
    const auto obstacle = std::ranges::find_if(found, [&](const Mention& mention) {
      return !mention.is_sure || !can_change(*mention.by);
    });
    if (obstacle != found.end()) {
      outcome_.warn(item, fmt::format("cannot be applied again once it changes, and keeps its name "
                                      "because {} {}",
                                      obstacle->by->object.label(),
                                      obstacle->is_sure ? "refers to it and cannot change"
                                                        : "may refer to it"));
      return;
    }
    const Changes stabilising = without_passing_name(item);
    std::string content = is_named_per_release(task, plan_.consumer)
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
      text.words[mention.offset] = {item.object.name.size(), new_name};
      mentioned_[mention.by].push_back(new_name);
    }
    outcome_.warn(
        item,
        stabilising.empty() ? "cannot be applied again once it changes"
                            : "has a name that may change at each render",
        fmt::format("it is named {}{}", new_name,
                    found.empty() ? "" : ", also in " + found.front().by->object.label()));
  }

  const Plan& plan_;
  std::vector<const Step*> tasks_;
  Mentions mentions_;
  Outcome outcome_;
  Fingerprints fingerprints_;
  std::unordered_map<const Item*, const Step*> steps_;
  std::unordered_map<const Item*, std::size_t> unnamed_;  ///< With their positions in `tasks_`.
  std::unordered_map<const Item*, std::vector<std::string>> mentioned_;  ///< New names, by speaker.
  std::map<std::pair<const Item*, Path>, Rewritten> rewritten_;
  std::unordered_map<std::string, int> repeats_;
};

}  // namespace

Outcome immutable_job(const Plan& plan) {
  // The upgrade holds on to these, so the install has to name them as that does.
  const auto carried = plan.consumer.upkeep == Upkeep::prunes_install
                           ? watched_install_tasks(*plan.inventory)
                           : std::unordered_set<const Item*>();
  std::vector<const Step*> tasks;
  for (const Step& step : plan.steps) {
    if (can_be_renamed(step, plan.consumer) &&
        (is_applied_over_itself(plan, step) || carried.contains(step.item))) {
      tasks.push_back(&step);
    }
  }
  return tasks.empty() ? Outcome(plan) : TaskNames(plan, std::move(tasks)).name_all();
}

}  // namespace checks
}  // namespace hookfilter
