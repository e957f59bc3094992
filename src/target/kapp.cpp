// For Carvel kapp: a change group for each wave, and rules that order the groups.

#include <fmt/format.h>

#include <cstdlib>

#include "target/stamp.hpp"

namespace hookfilter {
namespace {

Consumer consumer(const TargetOptions& /*options*/) {
  return {.waits_for_tasks = true, .reapplies = true, .replaces_tasks = true, .creates_once = true};
}

/// `setup`, `pre-2`, `pre-1`, `main`, `post-1`...
std::string group_of(const Step& step) {
  return step.in_hook_phase() ? fmt::format("{}-{}", name_of(step.phase()), std::llabs(step.wave))
                              : std::string(name_of(step.phase()));
}

std::vector<Output> express(const Plan& plan, const TargetOptions& options) {
  std::vector<Output> outputs;
  std::vector<std::string> earlier_groups;
  for (const std::span<const Step> wave : waves_of(plan.steps)) {
    const std::string group = group_of(wave.front());
    for (const Step& step : wave) {
      Stamp stamp(step);
      stamp.flatten(options).remove_helm_hooks();
      stamp.set("kapp.k14s.io/change-group.hookfilter", "hookfilter/" + group);
      // A rule sees only what changes in this deploy, so a chain would break at an unchanged group.
      for (const std::string& earlier : earlier_groups) {
        stamp.set("kapp.k14s.io/change-rule.hookfilter-" + earlier,
                  "upsert after upserting hookfilter/" + earlier);
      }
      if (step.create_once || step.is_task()) {
        stamp.set_default("kapp.k14s.io/update-strategy",
                          step.create_once ? "skip" : "always-replace");
      }
      if (step.durable || step.object().is_kept()) {
        stamp.set_default("kapp.k14s.io/delete-strategy", "orphan");
      }
      outputs.push_back(stamp.done());
    }
    earlier_groups.push_back(group);
  }
  return outputs;
}

}  // namespace

const Target kKappTarget{
    .name = "kapp", .default_event = Event::sync, .consumer = consumer, .express = express};

}  // namespace hookfilter
