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

/// The claims of `wave` that no Pod of it is sure to mount. They may stay Pending for long.
std::set<const Item*> idle_claims(std::span<const Step> wave) {
  std::set<const Item*> claims;
  for (const Step& step : wave) {
    if (step.object().is_claim()) {
      claims.insert(step.item);
    }
  }
  for (const Step& step : wave) {
    if (step.object().is_active()) {
      for (const Item* used : step.item->referents) {
        claims.erase(used);
      }
    }
  }
  return claims;
}

/// What shows that `step` is done, where Flux's own rule would be wrong; else "". Flux takes a Pod
/// for done once it runs or has failed, and a custom resource as soon as it exists.
std::string own_rule(const Step& step, const std::set<const Item*>& idle) {
  if (idle.contains(step.item)) {
    return "true";  // The Pods that mount the other claims wait for those.
  }
  if (step.object().is_pod()) {
    return std::string(step.is_task() ? kPodIsDone : "");
  }
  return step.object().traits.custom == nullptr ? "" : cel::is_done(step, "");
}

std::vector<NodePtr> expressions(std::span<const Step> wave) {
  std::vector<NodePtr> checks;
  std::set<std::pair<std::string_view, std::string_view>> kinds;
  const std::set<const Item*> idle = idle_claims(wave);
  for (const Step& step : wave) {
    const Object& object = step.object();
    const std::string done = own_rule(step, idle);
    if (done.empty() || !kinds.emplace(object.group(), object.kind).second) {
      continue;
    }
    yaml::Fields fields{{"apiVersion", yaml::word(object.api_version)},
                        {"kind", yaml::word(object.kind)},
                        {"current", yaml::string(done)}};
    if (const std::string failed = cel::has_failed(step, ""); !failed.empty()) {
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
