#include "output/report/resource_list.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "manifest/parse.hpp"
#include "output/report/messages.hpp"

namespace hookfilter {
namespace {

NodePtr result(std::string_view severity, const std::string& message, const Object& object) {
  yaml::Fields reference{{"apiVersion", yaml::word(object.api_version)},
                         {"kind", yaml::word(object.kind)},
                         {"name", yaml::word(object.given_name())}};
  if (!object.ns.empty()) {
    reference.emplace_back("namespace", yaml::word(object.ns));
  }
  return yaml::mapping({{"message", yaml::string(message)},
                        {"severity", yaml::word(severity)},
                        {"resourceRef", yaml::mapping(reference)}});
}

}  // namespace

std::string as_resource_list(std::span<const Text> documents, const Plan& plan) {
  std::vector<NodePtr> items;
  items.reserve(documents.size());
  for (const Text& document : documents) {
    items.push_back(parse(document.str()).root);
  }
  std::vector<NodePtr> results;
  results.reserve(plan.findings.size() + plan.omitted.size());
  for (const Finding& finding : plan.findings) {
    const std::string outcome = finding.repair.empty() ? join(fixes_for(std::array{&finding}), "\n")
                                                       : fmt::format("Repair: {}.", finding.repair);
    results.push_back(result(finding.is_open() ? name_of(finding.severity) : "info",
                             fmt::format("{}: {}\n{}", finding.rule, paragraph(finding), outcome),
                             finding.item->object));
  }
  for (const Omission& omission : plan.omitted) {
    const Object& object = omission.item->object;
    results.push_back(
        result("info", fmt::format("left out {} ({})", object.label(), omission.reason), object));
  }
  return emit(*yaml::mapping({{"apiVersion", yaml::word("config.kubernetes.io/v1")},
                              {"kind", yaml::word("ResourceList")},
                              {"items", yaml::sequence(std::move(items))},
                              {"results", yaml::sequence(std::move(results))}}));
}

}  // namespace hookfilter
