// For cluster-stack-operator: a static chart for each step, and the stages that list them.
//
// The operator stalls if a later release has an install step that the earlier one lacks, so the
// steps are always the same, and most of their charts are empty. It deletes whole charts, so a
// task, which is deleted in order to run again, has its chart to itself.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "consumer/forms.hpp"
#include "layout/cel.hpp"
#include "layout/cso_config.hpp"
#include "layout/cso_handover.hpp"
#include "layout/static_chart.hpp"

namespace hookfilter {
namespace {

NodePtr apply_or_delete(const std::string& chart, std::string_view action,
                        const NodePtr& condition = nullptr) {
  yaml::Fields fields{{"name", yaml::word(chart)}, {"action", yaml::word(action)}};
  if (condition) {
    fields.emplace_back("waitForPostCondition", condition);
  }
  return yaml::mapping(fields);
}

using Items = std::set<const Item*>;

/// The condition that the tasks, the CRDs and the `needed` among `outputs` are done, or nullptr if
/// there are none.
NodePtr wait_for(std::span<const Output> outputs, const Items& needed, std::string_view ns) {
  std::vector<NodePtr> objects;
  std::vector<std::string> conditions;
  for (const Output& output : outputs) {
    const Object& object = output.step->object();
    const bool is_task = output.step->is_task();
    const std::string key =
        is_task ? "task" : fmt::format("{}{}", object.is_crd() ? "crd" : "need", objects.size());
    const bool is_awaited = is_task || object.is_crd() || needed.contains(output.step->item);
    std::string condition = is_awaited ? cel::is_done(*output.step, key) : "";
    if (condition.empty()) {
      continue;
    }
    yaml::Fields fields{{"key", yaml::word(key)},
                        {"apiVersion", yaml::word(object.api_version)},
                        {"kind", yaml::word(object.kind)},
                        {"name", yaml::word(output.step->name())}};
    if (output.step->item->is_namespaced) {
      fields.emplace_back("namespace", yaml::word(ns));
    }
    objects.push_back(yaml::mapping(fields));
    conditions.push_back(std::move(condition));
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

/// The plan of one of the operator's two stages, and its documents.
struct StagePlan {
  StagePlan(const LayoutRequest& request, Event event)
      : plan(make_plan(request.inventory, request.planning.for_event(event))),
        outputs(outputs_for(request.consumer, plan, request.consumer_options)) {}

  Plan plan;
  std::vector<Output> outputs;
};

class CsoBuilder {
 public:
  explicit CsoBuilder(const LayoutRequest& request)
      : request_(request), install_(request, Event::install), upgrade_(request, Event::upgrade) {
    for (const StagePlan* stage : {&install_, &upgrade_}) {
      for (const Step& step : stage->plan.steps) {
        for (const auto& [edge, first] : step.preconditions) {
          needed_.insert(edge.why == Reason::needs ? first : nullptr);
        }
      }
    }
  }

  Tree build() {
    const NodePtr setup = add_shared(Phase::setup);
    const NodePtr main = add_shared(Phase::main);
    // Deletes are not awaited, so they go a step ahead to leave the old Jobs time to disappear.
    const auto stage = [&](const StagePlan& plan) {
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
    const std::string owner = "cso " + name;
    refuse_unsafe_cso_moves(request_, owner, install_.plan, files_);
    return {.plan = forms::cso_both_stages(install_.plan, upgrade_.plan),
            .files = std::move(files_),
            .owner = owner};
  }

 private:
  /// Adds a chart, and returns the step that applies it.
  NodePtr add_chart(const std::string& name, std::span<const Output> outputs) {
    add_static_chart(files_, name, name, outputs, {}, request_.threads);
    return apply_or_delete(name, "apply",
                           wait_for(outputs, needed_, request_.planning.consumer.only_namespace));
  }

  /// Setup and main are one chart for both stages: an upgrade deletes what only the install has.
  NodePtr add_shared(Phase phase) {
    std::vector<bool> added(request_.inventory.identities());
    std::vector<Output> outputs;
    for (const StagePlan* stage : {&install_, &upgrade_}) {
      for (const Output& output : stage->outputs) {
        const Step& step = *output.step;
        if (step.phase == phase && !step.is_task() && !added[step.item->identity]) {
          added[step.item->identity] = true;
          outputs.push_back(output);
        }
      }
    }
    return add_chart(fmt::format("{}-{}", request_.options.name, name_of(phase)), outputs);
  }

  /// Slot N is two charts: the objects up to the Nth task, then that task. The plan lists the tasks
  /// of main after its other objects, so the slots after main start with those.
  PhaseSteps add_hooks(const StagePlan& stage, Phase phase) {
    const std::size_t slots = request_.consumer_options.slots;
    const std::string bundle = name_of(Bundle{stage.plan.event, phase});
    std::vector<std::vector<Output>> objects(1);
    std::vector<Output> tasks;
    for (const Output& output : stage.outputs) {
      const Step& step = *output.step;
      if (step.phase == phase ||
          (phase == Phase::post && step.phase == Phase::main && step.is_task())) {
        (step.is_task() ? tasks : objects.back()).push_back(output);
        objects.resize(tasks.size() + 1);
      }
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

  const LayoutRequest& request_;
  StagePlan install_;
  StagePlan upgrade_;
  Items needed_;
  std::vector<File> files_;
};

Tree build_cso(const LayoutRequest& request) { return CsoBuilder(request).build(); }

}  // namespace

const Layout kCsoLayout{
    .name = "cso", .consumer = "cso", .serves_every_event = true, .build = build_cso};

}  // namespace hookfilter
