// Plans and findings for programs to read. Fields may be added, but never renamed or removed.

#include "base/text.hpp"
#include "manifest/to_json.hpp"
#include "output/report/messages.hpp"
#include "output/report/reasons.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

Json identity_of(const Item& item, const std::string& name) {
  const Object& object = item.object;
  return {{"apiVersion", object.api_version},
          {"kind", object.kind},
          {"namespace", object.ns},
          {"name", name},
          {"role", name_of(item.role)}};
}

Json step_json(const Step& step) {
  Json json = identity_of(*step.item, step.name());
  json["wait"] = is_awaited(step);
  for (const Item* earlier : step.after) {
    json["after"].push_back(earlier->object.label());
  }
  return json;
}

Json waves_json(std::span<const Step> all, bool verbose) {
  Json waves = Json::array();
  for (const auto steps : events_of(all)) {
    const Reasons reasons(verbose ? steps : steps.first(0));
    for (const auto wave : waves_of(steps)) {
      Json objects = Json::array();
      for (const Step& step : wave) {
        objects.push_back(step_json(step));
        if (verbose) {
          objects.back()["reasons"] = reasons.of(step);
        }
      }
      const Step& first = wave.front();
      waves.push_back({{"wave", first.wave},
                       {"phase", name_of(first.phase)},
                       {"bundle", name_of(first.bundle())}});
      waves.back()["objects"] = std::move(objects);
    }
  }
  return waves;
}

Json finding_json(const Finding& finding) {
  const Object& object = finding.item->object;
  const Location& location = object.location;
  return {{"rule", finding.rule},
          {"severity", name_of(finding.severity)},
          {"object", object.label()},
          {"source", location.source.empty() ? location.file : location.source},
          {"file", location.file},
          {"line", location.line},
          {"message", paragraph(finding)},
          {"repair", finding.repair.empty() ? Json() : Json(finding.repair)},
          {"fix", join(fixes_for(std::array{&finding}), "\n")}};
}

}  // namespace

std::string plan_as_json(const Plan& plan, bool verbose) {
  Json json{{"event", name_of(plan.event)}};
  json["waves"] = waves_json(plan.steps, verbose);
  json["deferred"] = waves_json(plan.deferred, verbose);
  Json omitted = Json::array();
  for (const Omission& omission : plan.omitted) {
    omitted.push_back(identity_of(*omission.item, omission.item->object.given_name()));
    omitted.back()["reason"] = omission.reason;
  }
  json["omitted"] = std::move(omitted);
  json["findings"] = Json::array();
  for (const Finding& finding : plan.findings) {
    json["findings"].push_back(finding_json(finding));
  }
  return dump(json);
}

std::string findings_as_json(std::span<const Cause> causes) {
  Json findings = Json::array();
  Json summaries = Json::array();
  for (const Cause& cause : causes) {
    for (const Finding* finding : cause.findings) {
      findings.push_back(finding_json(*finding));
      findings.back()["cause"] = summaries.size();
    }
    Json objects = Json::array();
    for (const Item* item : cause.items()) {
      objects.push_back(item->object.label());
    }
    summaries.push_back({{"rule", cause.lead().rule},
                         {"severity", name_of(cause.severity())},
                         {"repaired", !cause.is_open() && !cause.lead().repair.empty()}});
    summaries.back()["objects"] = std::move(objects);
  }
  Json json;
  json["findings"] = std::move(findings);
  json["causes"] = std::move(summaries);
  return dump(json);
}

}  // namespace hookfilter
