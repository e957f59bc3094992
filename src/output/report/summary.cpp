// What the filter says on stderr.

#include <fmt/format.h>

#include "base/text.hpp"
#include "output/report/groups.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

std::string why_here(const Step& step) {
  if (step.moved) {
    return step.is_placed_by_user() ? "placed by --move" : "moved by a repair";
  }
  if (step.placement == Placement::earlier_run) {
    return "placed by an earlier run";
  }
  const auto& hook = step.item->hook;
  return hook ? fmt::format("{} hook ({}), weight {}", name_of(step.item->role), hook->events_text,
                            hook->weight)
              : "ordinary";
}

/// The hooks that nothing will clean up, workloads first because they keep running.
std::vector<std::string> leftovers(const Plan& plan) {
  std::vector<std::string> labels;
  for (const bool workloads : {true, false}) {
    for (const Finding& finding : plan.findings) {
      const Object& object = finding.item->object;
      if (finding.rule == "leftover-hook" && object.spec.is_workload() == workloads) {
        labels.push_back(object.label());
      }
    }
  }
  return labels;
}

}  // namespace

std::string summary(const Plan& plan) {
  std::string line = headline(plan);
  if (!plan.deferred.empty()) {
    line += ", and the hooks of other events";
  }
  std::vector<std::string> groups;
  for (const auto& [reason, cause, labels] : omission_groups(plan)) {
    // What is merely in another bundle is no news; anything else is named.
    const bool is_elsewhere = cause == Omission::Cause::elsewhere;
    groups.push_back(fmt::format(
        "{} ({})", is_elsewhere ? count_of(labels.size(), "object") : some_of(labels, 12), reason));
  }
  line += groups.empty() ? "; nothing left out" : "; left out " + some_of(groups, 12);
  if (const auto labels = leftovers(plan); !labels.empty()) {
    line += "; not cleaned up afterwards (leftover-hook): " + some_of(labels, 3);
  }
  return line;
}

std::vector<std::string> decisions(const Plan& plan) {
  std::vector<std::string> lines;
  for (const auto* steps : {&plan.steps, &plan.deferred}) {
    for (const Step& step : *steps) {
      lines.push_back(fmt::format("{}: {}, wave {}: {}", step.label(), name_of(step.bundle()),
                                  step.wave, why_here(step)));
    }
  }
  for (const Omission& omission : plan.omitted) {
    lines.push_back(
        fmt::format("{}: left out: {}", omission.item->object.label(), omission.reason));
  }
  return lines;
}

}  // namespace hookfilter
