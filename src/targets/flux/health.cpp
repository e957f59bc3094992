#include "targets/flux/health.hpp"

#include <algorithm>
#include <set>

#include "output/cel.hpp"

namespace hookfilter {
namespace {

/// One expression serves every Pod of a wave, so it lets one that is no task pass when ready.
constexpr std::string_view kPodIsDone =
    "has(status.phase) && (status.phase == 'Succeeded' || (spec.restartPolicy == 'Always' && "
    "has(status.conditions) && status.conditions.exists(c, c.type == 'Ready' && c.status == "
    "'True')))";
constexpr std::string_view kPodHasFailed = "has(status.phase) && status.phase == 'Failed'";

/// Flux would take a task that is no Job for done as soon as it exists, runs or has failed.
std::vector<NodePtr> expressions(std::span<const Step> wave) {
  std::vector<NodePtr> checks;
  std::set<std::pair<std::string_view, std::string_view>> kinds;
  for (const Step& step : wave) {
    const Object& object = step.object();
    if (!step.is_task() || object.is_job() || !kinds.emplace(object.group(), object.kind).second) {
      continue;
    }
    const CustomKind* row = object.traits.custom;
    const std::string done =
        row == nullptr ? std::string(kPodIsDone) : cel::shows_any(row->done, "");
    const std::string failed =
        row == nullptr ? std::string(kPodHasFailed) : cel::shows_any(row->failed, "");
    yaml::Fields fields{{"apiVersion", yaml::word(object.api_version)},
                        {"kind", yaml::word(object.kind)},
                        {"current", yaml::string(done)}};
    if (!failed.empty()) {
      fields.emplace_back("failed", yaml::string(failed));
    }
    checks.push_back(yaml::mapping(fields));
  }
  return checks;
}

std::vector<NodePtr> references(std::span<const Step> wave, std::string_view ns) {
  std::vector<NodePtr> checks;
  for (const Step& step : wave) {
    const Object& object = step.object();
    yaml::Fields fields{{"apiVersion", yaml::word(object.api_version)},
                        {"kind", yaml::word(object.kind)},
                        {"name", yaml::word(step.name())}};
    if (const std::string_view home = object.ns.empty() ? ns : object.ns;
        step.item->is_namespaced && !home.empty()) {
      fields.emplace_back("namespace", yaml::word(home));
    }
    checks.push_back(yaml::mapping(fields));
  }
  return checks;
}

}  // namespace

yaml::Fields flux_health_fields(std::span<const Step> wave, std::string_view ns) {
  // `wait` passes over an object that is created once, and makes Flux ignore `healthChecks`.
  const bool can_wait = std::ranges::none_of(wave, [](const Step& step) {
    return step.object().is_active() && step.lifetime == Lifetime::create_once;
  });
  yaml::Fields fields{{"wait", yaml::boolean(can_wait)}};
  if (!can_wait) {
    fields.emplace_back("healthChecks", yaml::sequence(references(wave, ns)));
  }
  if (std::vector<NodePtr> checks = expressions(wave); !checks.empty()) {
    fields.emplace_back("healthCheckExprs", yaml::sequence(std::move(checks)));
  }
  return fields;
}

}  // namespace hookfilter
