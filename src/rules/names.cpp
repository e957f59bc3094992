// Rules that name an object after its content.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "manifest/parse.hpp"
#include "plan/index.hpp"
#include "plan/under_argo.hpp"
#include "plan/under_helm.hpp"
#include "rules/checks.hpp"
#include "rules/mentions.hpp"

namespace hookfilter::checks {
namespace {

/// A Job's name becomes a label of its Pods, and a label's value has at most 63 characters.
std::string hashed_name(std::string_view base, std::string_view content) {
  constexpr std::size_t kLongestName = 63;
  const std::string hash = digest(content);
  base = base.substr(0, kLongestName - hash.size() - 1);
  base = base.substr(0, base.find_last_not_of("-.") + 1);
  return base.empty() ? hash : fmt::format("{}-{}", base, hash);
}

/// What decides whether a task has to run again: itself, and the ConfigMaps that it uses.
class Fingerprints {
 public:
  explicit Fingerprints(const Plan& plan) : index_(plan), no_sidecars_(plan.no_sidecars) {}

  /// `parts` are the new names of the tasks that it waits for. `changes` are made first.
  std::string of(const Step& step, std::vector<std::string> parts = {}, Changes changes = {}) {
    if (no_sidecars_ && step.is_task() && !step.item->ignores("mesh-sidecar")) {
      parts.emplace_back("no sidecars");  // That changes its Pod template.
    }
    for (const Use& use : step.item->uses) {
      const Step* used = index_.serving(step.phase, use.identity);
      if (used != nullptr && used->object().is("", "ConfigMap")) {
        const auto [known, is_new] = config_maps_.try_emplace(used->item);
        if (is_new) {
          known->second = digest(content_of(used->object()));
        }
        parts.push_back(known->second);
      }
    }
    std::ranges::sort(parts);
    return content_of(step.object(), std::move(changes)) + join(parts, "");
  }

 private:
  StepIndex index_;
  bool no_sidecars_;
  std::unordered_map<const Item*, std::string> config_maps_;
};

bool is_named_by_consumer(const Plan& plan, const Step& step) {
  const Behaviour& consumer = plan.consumer;
  if (consumer.runs_helm_hooks()) {
    return !step.is_lasting() && !under_helm::becomes_ordinary(step, consumer);
  }
  // A delete hook without a name never matches its live copy, and is created again and again.
  const bool is_delete_hook = step.item->hook && step.item->hook->lists(Event::remove);
  return consumer.runs_argo_hooks() && under_argo::is_hook(step) && deploys(step.event) &&
         !is_delete_hook;
}

bool is_applied_over_itself(const Plan& plan, const Step& step) {
  if (!step.is_task() || !step.new_name.empty() || step.lifetime == Lifetime::create_once ||
      step.object().name.empty() || step.item->ignores("immutable-job")) {
    return false;
  }
  const Behaviour& consumer = plan.consumer;
  const bool is_replaced = consumer.replaces_tasks && (!consumer.updates_custom_tasks ||
                                                       step.object().traits.custom == nullptr);
  return step.item->passing_ending > 0 || under_helm::becomes_ordinary(step, consumer) ||
         (deploys(plan.event) && plan.event != Event::install && !is_replaced);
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

/// Whether the mention can follow a new name. A Job that does would itself be a changed Job, unless
/// it is a task that is yet to be named.
bool can_follow(const Mention& mention, const Step& task) {
  const Step& by = *mention.by;
  const bool is_immutable = by.object().is_job() || by.object().is_pod();
  return mention.is_argument && (!is_immutable || (by.is_task() && &by > &task));
}

}  // namespace

Outcome generate_name(const Plan& plan) {
  Outcome outcome(plan);
  const auto needs_name = [&](const Step& step) {
    return step.object().name.empty() && !is_named_by_consumer(plan, step) &&
           !step.item->ignores("generate-name");
  };
  if (std::ranges::none_of(plan.steps, needs_name)) {
    return outcome;
  }
  Fingerprints fingerprints(plan);
  std::unordered_map<const Item*, std::string> names;
  std::unordered_map<std::string, int> repeats;
  for (const Step& step : plan.steps) {
    if (!needs_name(step)) {
      continue;
    }
    const auto [name, is_new] = names.try_emplace(step.item);
    if (is_new) {
      const std::string content = fingerprints.of(step);
      name->second =
          hashed_name(step.object().generate_name, content + std::to_string(repeats[content]++));
    }
    outcome.change(edits::Rename{step.id, name->second});
    outcome.change(edits::Rewrite{step.id, {{"metadata", "generateName"}, std::nullopt}});
    outcome.warn(*step.item, "has generateName, which `kubectl apply` and kustomize refuse",
                 "it is named " + name->second);
  }
  return outcome;
}

Outcome immutable_job(const Plan& plan) {
  Outcome outcome(plan);
  std::vector<const Step*> tasks;
  for (const Step& step : plan.steps) {
    if (is_applied_over_itself(plan, step)) {
      tasks.push_back(&step);
    }
  }
  if (tasks.empty()) {
    return outcome;
  }
  const Mentions mentions(plan, tasks);
  std::unordered_map<const Step*, std::vector<std::string>> rewritten;
  std::unordered_map<std::string, int> repeats;
  Fingerprints fingerprints(plan);
  for (const Step* task : tasks) {
    const std::vector<Mention> found = mentions.of(*task);
    const auto obstacle =
        std::ranges::find_if(found, [&](const Mention& m) { return !can_follow(m, *task); });
    if (obstacle != found.end()) {
      outcome.warn(
          *task->item,
          fmt::format("cannot be applied again once it changes, and keeps its name because "
                      "{} refers to it",
                      obstacle->by->object().label()));
      continue;
    }
    // A task of both phases gets a name for each, or its second run would find it done.
    const bool is_second_run =
        task->home == Phase::post && task->item->as_hook().lists({task->event, Phase::pre});
    const Changes stabilising = without_passing_name(*task->item);
    std::string content =
        fingerprints.of(*task, rewritten[task], stabilising) + (is_second_run ? "post" : "");
    if (!stabilising.empty()) {
      // Two tasks may differ in nothing but their endings.
      content += std::to_string(repeats[task->object().ns + "/" + content]++);
    }
    for (const Change& change : stabilising) {
      outcome.change(edits::Rewrite{task->id, change});
    }
    const std::string new_name = hashed_name(task->item->stable_name(), content);
    outcome.change(edits::Rename{task->id, new_name});
    for (const Mention& mention : found) {
      outcome.change(edits::Rewrite{mention.by->id, {mention.path, new_name}});
      rewritten[mention.by].push_back(new_name);
    }
    outcome.warn(*task->item,
                 stabilising.empty() ? "cannot be applied again once it changes"
                                     : "has a name that may change at each render",
                 fmt::format("it is named {}{}", new_name,
                             found.empty() ? "" : ", also in " + found.front().by->label()));
  }
  return outcome;
}

}  // namespace hookfilter::checks
