// For cluster-stack-operator: a static chart for each step, and the stages that list them.
//
// The operator stalls if a later release has an install step that the earlier one lacks, so the
// steps are always the same, and most of their charts are empty. It can start a stage again while
// a task runs, so no step deletes a task: that would leave its Pod running beside a new one.

#include <fmt/format.h>

#include <set>

#include "base/error.hpp"
#include "output/cel.hpp"
#include "output/static_chart.hpp"
#include "targets/cso/config.hpp"
#include "targets/cso/cso.hpp"
#include "targets/cso/handover.hpp"
#include "targets/cso/stage.hpp"

namespace hookfilter::cso {
namespace {

/// The plan of one of the operator's two stages, and its documents.
struct StagePlan {
  StagePlan(const LayoutRequest& request, Event event)
      : plan(make_plan(request.inventory, request.planning.for_event(event))),
        outputs(request.target.express(plan, request.target_options)) {}

  Plan plan;
  std::vector<Output> outputs;
};

class CsoBuilder {
 public:
  explicit CsoBuilder(const LayoutRequest& request)
      : request_(request), install_(request, Event::install), upgrade_(request, Event::upgrade) {
    for (const StagePlan* stage : {&install_, &upgrade_}) {
      for (const Step& step : stage->plan.steps) {
        for (const Link& link : step.preconditions) {
          needed_.insert(link.reason == Reason::needs ? link.item : nullptr);
        }
      }
    }
  }

  Tree build() {
    Plan both = both_stages(install_.plan, upgrade_.plan);
    if (const auto refusal = request_.target.refusal(both, request_.target_options)) {
      throw Error(*refusal);
    }
    const StepChart setup = add_shared(Phase::setup);
    const StepChart main = add_shared(Phase::main);
    const CsoStage install = add_stage(install_, setup, main);
    const CsoStage upgrade = add_stage(upgrade_, setup, main);
    const std::string& name = request_.options.name;
    files_.push_back(cso_config(request_.existing(std::string(kCsoConfigName)), name,
                                {install.steps(), upgrade.steps()}));
    const std::string owner = kLayout.owner(request_.options);
    refuse_unsafe_cso_moves(request_, owner, install_.plan, files_);
    if (auto warning = upgrade.waits() ? cso_leftovers(request_, owner, files_) : std::nullopt) {
      both.warnings.push_back(*std::move(warning));
    }
    return {.plan = std::move(both), .files = std::move(files_), .owner = owner};
  }

 private:
  CsoStage add_stage(const StagePlan& plan, const StepChart& setup, const StepChart& main) {
    CsoStage stage(kNamespace);
    stage.apply(setup);
    add_hooks(plan, Phase::pre, stage);
    stage.apply(main);
    add_hooks(plan, Phase::post, stage);
    return stage;
  }

  StepChart add_chart(const std::string& name, std::span<const Output> outputs) {
    add_static_chart(files_, name, name, outputs, {}, request_);
    StepChart chart{name};
    for (const Output& output : outputs) {
      const Step& step = *output.step;
      if ((step.is_task() || step.object().is_crd() || needed_.contains(step.item)) &&
          !cel::is_done(step, "object").empty()) {
        chart.awaited.push_back(&step);
      }
    }
    return chart;
  }

  /// Setup and main are one chart for both stages: an upgrade deletes what only the install has.
  /// The upgrade's version of an object wins, since that has the new name of every task.
  StepChart add_shared(Phase phase) {
    std::vector<std::optional<std::size_t>> positions(request_.inventory.identities());
    std::vector<Output> outputs;
    for (const StagePlan* stage : {&install_, &upgrade_}) {
      for (const Output& output : stage->outputs) {
        const Step& step = *output.step;
        if (step.phase != phase || step.is_task()) {
          continue;
        }
        if (auto& position = positions[step.item->identity]; !position) {
          position = outputs.size();
          outputs.push_back(output);
        } else if (outputs[*position].step->item == step.item) {
          outputs[*position] = output;
        }
      }
    }
    return add_chart(fmt::format("{}-{}", request_.options.name, name_of(phase)), outputs);
  }

  /// Slot N is two charts: the objects up to the Nth task, then that task. The plan lists the tasks
  /// of main after its other objects, so the slots after main start with those.
  void add_hooks(const StagePlan& stage, Phase phase, CsoStage& steps) {
    const std::size_t slots = request_.target_options.slots;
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

    for (std::size_t slot = 0; slot <= slots; ++slot) {
      const std::string stem = fmt::format("{}-{}-{}", request_.options.name, bundle, slot + 1);
      steps.apply(add_chart(stem + "-objects", objects[slot]));
      if (slot < slots) {
        const auto task =
            slot < tasks.size() ? std::span(tasks).subspan(slot, 1) : std::span<Output>();
        steps.apply(add_chart(stem + "-task", task));
      }
    }
  }

  const LayoutRequest& request_;
  StagePlan install_;
  StagePlan upgrade_;
  std::set<const Item*> needed_;
  std::vector<File> files_;
};

Tree build_cso(const LayoutRequest& request) { return CsoBuilder(request).build(); }

}  // namespace

const Layout kLayout{.name = "cso",
                     .target = "cso",
                     .serves_every_event = true,
                     .is_shared = true,
                     .build = build_cso};

}  // namespace hookfilter::cso
