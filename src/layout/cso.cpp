// For cluster-stack-operator: a static chart for each step, and the stages that list them.
//
// The operator stalls if a later release has an install step that the earlier one lacks, so the
// steps are always the same, and most of their charts are empty. It deletes whole charts, so a
// task, which is deleted in order to run again, has its chart to itself.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "layout/cso_config.hpp"
#include "layout/static_chart.hpp"
#include "target/stamp.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kNamespace = "kube-system";

Consumer cluster_stack_operator() {
  return {.waits_for_workloads = false,
          .waits_for_tasks = true,
          .replaces_tasks = true,
          .upgrades_hold_everything = true,
          .refuses_twins = false,
          .only_namespace = kNamespace};
}

NodePtr apply_or_delete(const std::string& chart, std::string_view action,
                        const NodePtr& condition = nullptr) {
  yaml::Fields fields{{"name", yaml::word(chart)}, {"action", yaml::word(action)}};
  if (condition) {
    fields.emplace_back("waitForPostCondition", condition);
  }
  return yaml::mapping(fields);
}

/// A missing field is an error in CEL, so each is guarded.
std::string condition_for(const Object& object, std::string_view key) {
  if (object.is_pod()) {
    return fmt::format(
        "has({0}.status) && has({0}.status.phase) && {0}.status.phase == 'Succeeded'", key);
  }
  return fmt::format(
      "has({0}.status) && has({0}.status.conditions) && "
      "{0}.status.conditions.exists(c, c.type == '{1}' && c.status == 'True')",
      key, object.is_crd() ? "Established" : "Complete");
}

/// The condition that the tasks and CRDs among `outputs` are done, or nullptr if there are none.
NodePtr wait_for(std::span<const Output> outputs) {
  std::vector<NodePtr> objects;
  std::vector<std::string> conditions;
  for (const Output& output : outputs) {
    const Object& object = output.step->object();
    if (!output.step->is_task() && !object.is_crd()) {
      continue;
    }
    const std::string key = object.is_crd() ? fmt::format("crd{}", objects.size()) : "task";
    yaml::Fields fields{{"key", yaml::word(key)},
                        {"apiVersion", yaml::word(object.api_version)},
                        {"kind", yaml::word(object.kind)},
                        {"name", yaml::word(output.step->name())}};
    if (!object.is_crd()) {
      fields.emplace_back("namespace", yaml::word(kNamespace));
    }
    objects.push_back(yaml::mapping(fields));
    conditions.push_back(condition_for(object, key));
  }
  return objects.empty() ? nullptr
                         : yaml::mapping({{"objects", yaml::sequence(std::move(objects))},
                                          {"conditions", yaml::string(join(conditions, " && "))}});
}

/// The steps of one phase of one stage.
struct PhaseSteps {
  std::vector<NodePtr> deletes;
  std::vector<NodePtr> applies;
};

class Builder {
 public:
  explicit Builder(const LayoutRequest& request)
      : request_(request), install_(plan_for(Event::install)), upgrade_(plan_for(Event::upgrade)) {}

  Tree build() {
    const NodePtr setup = add_shared(Phase::setup);
    const NodePtr main = add_shared(Phase::main);
    // Deletes are not awaited, so they go a step ahead to leave the old Jobs time to disappear.
    const auto stage = [&](const Plan& plan) {
      const PhaseSteps pre = add_hooks(plan, Phase::pre);
      const PhaseSteps post = add_hooks(plan, Phase::post);
      std::vector<NodePtr> steps;
      for (const auto& part :
           {pre.deletes, {setup}, pre.applies, post.deletes, {main}, post.applies}) {
        steps.insert(steps.end(), part.begin(), part.end());
      }
      return steps;
    };
    const std::string& name = request_.options.name;
    files_.push_back(cso_config(request_.existing(std::string(kCsoConfigName)), name,
                                {stage(install_), stage(upgrade_)}));
    return {.plan = combined_plan(), .files = std::move(files_), .owner = "cso " + name};
  }

 private:
  [[nodiscard]] Plan plan_for(Event event) const {
    PlanOptions planning = request_.planning;
    planning.event = event;
    planning.consumer = cluster_stack_operator();
    return make_plan(request_.inventory, planning);
  }

  [[nodiscard]] Output annotated(const Step& step) const {
    return Stamp(step).flatten(request_.annotations).done();
  }

  /// Adds a chart, and returns the step that applies it.
  NodePtr add_chart(const std::string& name, std::span<const Output> outputs) {
    add_static_chart(files_, name, name, outputs, {}, request_.threads);
    return apply_or_delete(name, "apply", wait_for(outputs));
  }

  /// Setup and main are one chart for both stages: an upgrade deletes what only the install has.
  NodePtr add_shared(Phase phase) {
    std::vector<bool> added(request_.inventory.identities);
    std::vector<Output> outputs;
    for (const Plan* plan : {&install_, &upgrade_}) {
      for (const Step& step : plan->steps) {
        if (step.phase() == phase && !step.is_task() && !added[step.item->identity]) {
          added[step.item->identity] = true;
          outputs.push_back(annotated(step));
        }
      }
    }
    return add_chart(fmt::format("{}-{}", request_.options.name, name_of(phase)), outputs);
  }

  /// Slot N is two charts: the objects up to the Nth task, then that task.
  PhaseSteps add_hooks(const Plan& plan, Phase phase) {
    const std::size_t slots = request_.options.slots;
    const std::string bundle = name_of(Bundle{plan.event, phase});
    std::vector<std::vector<Output>> objects(1);
    std::vector<Output> tasks;
    for (const Step& step : plan.steps) {
      // Nothing waits for main, so a task that was moved there is the first to follow it.
      if ((step.is_task() && step.phase() == Phase::main ? Phase::post : step.phase()) != phase) {
        continue;
      }
      (step.is_task() ? tasks : objects.back()).push_back(annotated(step));
      objects.resize(tasks.size() + 1);
    }
    if (tasks.size() > slots) {
      throw Error(
          fmt::format("{} has {}, but there {} {}; use --slots {} or more, and the same number in "
                      "every release of this add-on",
                      bundle, count_of(tasks.size(), "task"), slots == 1 ? "is" : "are",
                      count_of(slots, "slot"), tasks.size()));
    }
    objects.resize(slots + 1);

    PhaseSteps steps;
    for (std::size_t slot = 0; slot <= slots; ++slot) {
      const std::string stem = fmt::format("{}-{}-{}", request_.options.name, bundle, slot + 1);
      steps.applies.push_back(add_chart(stem + "-objects", objects[slot]));
      if (slot < slots) {
        const auto task =
            slot < tasks.size() ? std::span(tasks).subspan(slot, 1) : std::span<Output>();
        steps.deletes.push_back(apply_or_delete(stem + "-task", "delete"));
        steps.applies.push_back(add_chart(stem + "-task", task));
      }
    }
    return steps;
  }

  /// The install, with the upgrade's hooks as its other event.
  Plan combined_plan() {
    Plan plan = install_;
    add_findings(plan, upgrade_);
    std::ranges::copy_if(upgrade_.steps, std::back_inserter(plan.deferred),
                         [](const Step& step) { return step.item->hook.has_value(); });
    tidy_omissions(plan);
    for (Omission& omission : plan.omitted) {
      if (omission.item->hook && omission.item->hook->lists(Event::remove) && !omission.by_user()) {
        omission.reason += "; the operator never runs a delete stage";
      }
    }
    return plan;
  }

  const LayoutRequest& request_;
  Plan install_;
  Plan upgrade_;
  std::vector<File> files_;
};

Tree build(const LayoutRequest& request) { return Builder(request).build(); }

}  // namespace

const Layout kCsoLayout{
    .name = "cso", .target = &kPlainTarget, .serves_every_event = true, .build = build};

}  // namespace hookfilter
