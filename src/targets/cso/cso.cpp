// For cluster-stack-operator, which runs one stage at an install and another at an upgrade.

#include "targets/cso/cso.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "rules/outcome.hpp"
#include "targets/plain/plain.hpp"

namespace hookfilter::cso {

namespace {

Plan plan_stages(const Inventory& inventory, const PlanOptions& options) {
  if (options.event == Event::upgrade || !deploys(options.event)) {
    return make_plan(inventory, options);
  }
  return both_stages(make_plan(inventory, options.for_event(Event::install)),
                     make_plan(inventory, options.for_event(Event::upgrade)));
}

std::optional<std::string> refusal(const Plan& plan, const TargetOptions& options) {
  if (plan.event == Event::remove || plan.event == Event::test) {
    return fmt::format("the operator never runs a {} stage", name_of(plan.event));
  }
  // Main is one chart, so its tasks take the first slots after it.
  std::map<Bundle, std::size_t> tasks;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      tasks[{step.event, step.phase < Phase::main ? Phase::pre : Phase::post}] +=
          step.is_task() ? 1U : 0U;
    }
  }
  const auto fullest = std::ranges::max_element(tasks, {}, [](const auto& e) { return e.second; });
  if (fullest != tasks.end() && fullest->second > options.slots) {
    const auto& [bundle, count] = *fullest;
    return fmt::format(
        "{} has {}, but there {} {}\n"
        "Keep the number the same in every version of this add-on: --slots {}",
        name_of(bundle), count_of(count, "task"), options.slots == 1 ? "is" : "are",
        count_of(options.slots, "slot"), count);
  }
  return std::nullopt;
}

void foreign_namespace(const Plan& plan, Outcome& outcome) {
  std::vector<bool> is_left_out(plan.inventory->items.size());
  for (const Omission& omission : plan.omitted) {
    // The target has two stages, and one finding is to cover both.
    const Item& item = *omission.item;
    is_left_out[plan.inventory->index_of(&item)] =
        omission.by_user() || !item.is_installed_or_upgraded();
  }
  for (const Item& item : plan.inventory->items) {
    const std::string_view ns = item.object.namespace_or(plan.given_namespace);
    if (item.is_namespaced && !ns.empty() && ns != kNamespace &&
        !is_left_out[plan.inventory->index_of(&item)]) {
      outcome.report(item,
                     {.message = fmt::format("belongs in another namespace than {}", kNamespace),
                      .evidence = {"The operator applies everything there."},
                      .fixes = {fmt::format("Render the chart with -n {}.", kNamespace)}});
    }
  }
}

/// All the objects between two tasks of a phase are one chart.
std::vector<Timing> play(const Plan& plan) {
  std::vector<Timing> timings(plan.ids);
  std::size_t stage = 0;
  std::size_t position = 0;
  const Step* last = nullptr;
  for (const std::span<const Step> wave : waves_of(plan.steps)) {
    for (const Step& step : wave) {
      stage += last != nullptr && (last->phase != step.phase || last->is_task() || step.is_task())
                   ? 1U
                   : 0U;
      timings[step.id] = {stage, position++};
      last = &step;
    }
    for (const Step& step : wave) {
      if (plan.target.awaits(step)) {
        timings[step.id].awaited = step.is_task() ? timings[step.id].applied : stage;
      }
    }
  }
  return timings;
}

Target describe(const TargetOptions& /*options*/) {
  return {.delivery = Delivery::by_phase,
          .upkeep = Upkeep::prunes_install,
          .renewal = Renewal::name_per_release,
          // The operator gives its own, and would reject any other.
          .writes_namespace = false,
          .polls_tasks = true,
          .ordering = Ordering::sequence,
          .waits_for_workloads = false,
          // Both stages share one main, so an object has to leave that in both.
          .orders_at_upgrade = {Reason::admits, Reason::answers, Reason::defines},
          .play = play,
          .checks = {{"foreign-namespace", Pass::review, foreign_namespace}}};
}

}  // namespace

Plan both_stages(Plan install, const Plan& upgrade) {
  add_findings(install, upgrade);
  std::ranges::copy_if(upgrade.steps, std::back_inserter(install.deferred),
                       [](const Step& step) { return step.item->hook.has_value(); });
  tidy_omissions(install);
  for (Omission& omission : install.omitted) {
    if (omission.item->hook && omission.item->hook->lists(Event::remove) && !omission.by_user()) {
      omission.reason += "; the operator never runs a delete stage";
    }
  }
  return install;
}

TargetEntry entry() {
  return {.name = "cso",
          .command = "split --layout cso",
          .linted_events = {Event::install},
          .describe = describe,
          .plan = plan_stages,
          .refusal = refusal,
          .express = plain::express};
}

}  // namespace hookfilter::cso
