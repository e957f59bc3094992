// Rules that name an object after its content.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.hpp"
#include "plan/index.hpp"
#include "plan/order.hpp"
#include "rules/checks.hpp"
#include "rules/content.hpp"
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

void rename(Step& step, std::string name) {
  step.repairs.push_back({{"metadata", "name"}, name});
  step.new_name = std::move(name);
}

/// What decides whether a task has to run again: itself, and the ConfigMaps that it uses.
class Fingerprints {
 public:
  explicit Fingerprints(Plan& plan) : index_(plan) {}

  std::string of(const Step& step) {
    std::vector<std::string> parts;
    for (const Use& use : step.item->uses) {
      const Step* used = index_.serving(step, use.identity);
      if (used != nullptr && used->object().is("", "ConfigMap")) {
        const auto [known, is_new] = config_maps_.try_emplace(used->item);
        if (is_new) {
          known->second = digest(content_of(used->object()));
        }
        parts.push_back(known->second);
      }
    }
    for (const Change& repair : step.repairs) {
      if (repair.value) {
        parts.push_back(*repair.value);  // The new name of a task that it waits for.
      }
    }
    std::ranges::sort(parts);
    return content_of(step.object()) + join(parts, "");
  }

 private:
  StepIndex index_;
  std::unordered_map<const Item*, std::string> config_maps_;
};

bool is_named_by_consumer(const Context& context, const Step& step) {
  if (step.is_lasting() && !context.is_authors(step)) {
    return false;
  }
  if (context.consumer.runs_helm_hooks) {
    return !context.leaves_helm(step);
  }
  // A delete hook without a name never matches its live copy, and is created again and again.
  const bool is_delete_hook = step.item->hook && step.item->hook->lists(Event::remove);
  return context.consumer.generates_names && deploys(step.event) && !is_delete_hook;
}

bool is_applied_over_itself(const Context& context, const Step& step) {
  if (!step.is_task() || step.item->is_settled() || step.create_once ||
      step.object().name.empty()) {
    return false;
  }
  return context.leaves_helm(step) ||
         (deploys(context.plan.event) && context.plan.event != Event::install &&
          !context.consumer.replaces_tasks);
}

/// Whether the mention can follow a new name. A Job that does would itself be a changed Job, unless
/// it is a task that is yet to be named.
bool can_follow(const Mention& mention, const Step& task) {
  const Step& by = *mention.by;
  const bool is_immutable = by.object().is_job() || by.object().is_pod();
  const bool is_nearby =
      by.object().ns == task.object().ns || by.object().ns.empty() || task.object().ns.empty();
  return mention.is_argument && is_nearby && (!is_immutable || (by.is_task() && &by > &task));
}

}  // namespace

void generate_name(Context& context) {
  const auto needs_name = [&](const Step& step) {
    return step.object().name.empty() && !is_named_by_consumer(context, step);
  };
  if (std::ranges::none_of(context.plan.steps, needs_name)) {
    return;
  }
  Fingerprints fingerprints(context.plan);
  std::unordered_map<const Item*, std::string> names;
  std::unordered_map<std::string, int> repeats;
  for (Step& step : context.plan.steps) {
    if (!needs_name(step)) {
      continue;
    }
    const auto [name, is_new] = names.try_emplace(step.item);
    if (is_new) {
      const std::string content = fingerprints.of(step);
      name->second =
          hashed_name(step.object().generate_name, content + std::to_string(repeats[content]++));
    }
    rename(step, name->second);
    step.repairs.push_back({{"metadata", "generateName"}, std::nullopt});
    context.warn(*step.item, "has generateName, which `kubectl apply` and kustomize refuse",
                 "it is named " + name->second);
  }
  arrange(context.plan);
}

void immutable_job(Context& context) {
  std::vector<Step*> tasks;
  for (Step& step : context.plan.steps) {
    if (is_applied_over_itself(context, step)) {
      tasks.push_back(&step);
    }
  }
  if (tasks.empty()) {
    return;
  }
  const Mentions mentions = find_mentions(context.plan, tasks);
  Fingerprints fingerprints(context.plan);
  for (Step* task : tasks) {
    const std::string& name = task->object().name;
    const std::vector<Mention>& found = mentions.at(name);
    const auto obstacle =
        std::ranges::find_if(found, [&](const Mention& m) { return !can_follow(m, *task); });
    if (obstacle != found.end()) {
      context.warn(
          *task->item,
          fmt::format("cannot be applied again once it changes, and keeps its name because "
                      "{} refers to it",
                      obstacle->by->object().label()));
      continue;
    }
    // A task of both phases gets a name for each, or its second run would find it done.
    const bool is_second_run =
        task->phase() == Phase::post && task->item->as_hook().lists({task->event, Phase::pre});
    rename(*task, hashed_name(name, fingerprints.of(*task) + (is_second_run ? "post" : "")));
    for (const Mention& mention : found) {
      mention.by->repairs.push_back({mention.path, task->new_name});
    }
    context.warn(*task->item, "cannot be applied again once it changes",
                 fmt::format("it is named {}{}", task->new_name,
                             found.empty() ? "" : ", also in " + found.front().by->label()));
  }
  arrange(context.plan);
}

}  // namespace hookfilter::checks
