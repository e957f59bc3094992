// Plans and findings for programs to read. Fields may be added, but never renamed or removed.

#include <fmt/format.h>

#include "base/text.hpp"
#include "base/version.hpp"
#include "manifest/read.hpp"
#include "manifest/to_json.hpp"
#include "report/reasons.hpp"
#include "report/report.hpp"
#include "rules/rule.hpp"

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

Json waves_json(std::span<const Step> all, const Plan& plan, bool verbose) {
  Json waves = Json::array();
  for (const auto steps : events_of(all)) {
    const Reasons reasons(verbose ? steps : steps.first(0), plan.consumer);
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

Json findings_json(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    const Object& object = finding.item->object;
    const Location& location = object.location;
    list.push_back({{"rule", finding.rule},
                    {"severity", name_of(finding.severity)},
                    {"object", object.label()},
                    {"source", location.source.empty() ? location.file : location.source},
                    {"file", location.file},
                    {"line", location.line},
                    {"message", object.label() + " " + finding.message},
                    {"repair", finding.repair.empty() ? Json() : Json(finding.repair)},
                    {"fix", finding.fix}});
  }
  return list;
}

std::string uri_of(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const bool is_plain = is_alphanumeric(c) || contains("-._~/", {&c, 1});
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// A line counts in the render. If that was never a file, the template is the place to point at.
Json sarif_location(const Location& location) {
  const bool in_template = location.file == kStdinName && !location.source.empty();
  Json physical;
  physical["artifactLocation"]["uri"] = uri_of(in_template ? location.source : location.file);
  physical["region"]["startLine"] = in_template ? 1 : location.line;
  return {{"physicalLocation", physical}};
}

}  // namespace

std::string plan_as_json(const Plan& plan, bool verbose) {
  Json json{{"event", name_of(plan.event)}};
  json["waves"] = waves_json(plan.steps, plan, verbose);
  json["deferred"] = waves_json(plan.deferred, plan, verbose);
  Json omitted = Json::array();
  for (const Omission& omission : plan.omitted) {
    omitted.push_back(identity_of(*omission.item, omission.item->object.given_name()));
    omitted.back()["reason"] = omission.reason;
  }
  json["omitted"] = std::move(omitted);
  json["findings"] = findings_json(plan.findings);
  return dump(json);
}

std::string findings_as_json(std::span<const Finding> findings) {
  Json json;
  json["findings"] = findings_json(findings);
  return dump(json);
}

std::string findings_as_sarif(std::span<const Finding> findings) {
  Json run;
  run["tool"]["driver"] = {{"name", "hookfilter"}, {"version", kVersion}};
  for (const Rule& rule : rules()) {
    run["tool"]["driver"]["rules"].push_back({{"id", rule.name},
                                              {"shortDescription", {{"text", rule.explanation}}},
                                              {"help", {{"text", rule.fix}}}});
  }
  run["results"] = Json::array();
  for (const Finding& finding : findings) {
    const Object& object = finding.item->object;
    const std::string text = fmt::format("{} {}. {}", object.label(), finding.message, finding.fix);
    run["results"].push_back(
        {{"ruleId", finding.rule},
         {"level", name_of(finding.severity)},
         // Unescaped brackets would make a link of an object's name.
         {"message", {{"text", replace_all(replace_all(text, "[", "\\["), "]", "\\]")}}},
         {"locations", Json::array({sarif_location(object.location)})},
         {"properties", {{"source", object.location.source}, {"line", object.location.line}}}});
  }
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace hookfilter
