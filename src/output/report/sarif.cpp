// What `lint` says, for code scanning.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.hpp"
#include "base/version.hpp"
#include "manifest/read.hpp"
#include "manifest/to_json.hpp"
#include "output/report/messages.hpp"
#include "output/report/report.hpp"
#include "rules/rule.hpp"

namespace hookfilter {
namespace {

std::string uri_of(std::string_view path) { return replace_all(percent_encoded(path), "%2F", "/"); }

/// Unescaped brackets would make a link of an object's name.
Json sarif_message(std::string_view text) {
  return {{"text", replace_all(replace_all(text, "[", "\\["), "]", "\\]")}};
}

/// A line counts in the render, so in a template there is no line to point at but the first.
Json sarif_location(const Location& location, const TemplateFinder& find_template) {
  std::string file = location.source.empty() ? "" : find_template(location.source);
  if (file.empty() && location.file == kStdinName) {
    file = location.source;
  }
  Json physical;
  physical["artifactLocation"]["uri"] = uri_of(file.empty() ? location.file : file);
  physical["region"]["startLine"] = file.empty() ? location.line : 1;
  return {{"physicalLocation", physical}};
}

Json sarif_result(const Cause& cause, const TemplateFinder& find_template) {
  const Finding& lead = cause.lead();
  const Object& object = lead.item->object;
  Json related = Json::array();
  for (const Finding* finding : std::span(cause.findings).subspan(1)) {
    const Object& other = finding->item->object;
    related.push_back(sarif_location(other.location, find_template));
    related.back()["id"] = related.size();
    related.back()["message"] =
        sarif_message(fmt::format("{}: {}", finding->rule, paragraph(*finding)));
  }
  std::vector<std::string> others;
  for (const Item* item : cause.items()) {
    if (item != lead.item) {
      others.push_back(item->object.label());
    }
  }
  const std::string also =
      others.empty() ? "" : fmt::format(" This also concerns {}.", some_of(others, 12));
  Json result{{"ruleId", lead.rule},
              {"level", name_of(cause.severity())},
              {"message", sarif_message(fmt::format(
                              "{}{}\n{}", paragraph(lead), also,
                              join(fixes_for(group_alike(cause.findings).front()), "\n")))},
              {"locations", Json::array({sarif_location(object.location, find_template)})},
              {"properties", {{"source", object.location.source}, {"line", object.location.line}}}};
  if (!related.empty()) {
    result["relatedLocations"] = std::move(related);
  }
  return result;
}

}  // namespace

std::string findings_as_sarif(std::span<const Cause> causes, const TemplateFinder& find_template) {
  Json run;
  run["tool"]["driver"] = {{"name", "hookfilter"}, {"version", kVersion}};
  for (const Rule& rule : rules()) {
    const std::size_t stop = rule.explanation.find(". ");
    const std::string_view summary =
        stop == std::string_view::npos ? rule.explanation : rule.explanation.substr(0, stop + 1);
    run["tool"]["driver"]["rules"].push_back(
        {{"id", rule.name},
         {"shortDescription", {{"text", summary}}},
         {"fullDescription", {{"text", rule.explanation}}},
         {"help", {{"text", fmt::to_string(fmt::join(rule.fixes, "\n"))}}}});
  }
  run["results"] = Json::array();
  for (const Cause& cause : causes) {
    run["results"].push_back(sarif_result(cause, find_template));
  }
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace hookfilter
