#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "output/report/causes.hpp"
#include "output/report/colour.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// Whether a run holds back what follows until this step is complete or established.
[[nodiscard]] inline bool is_awaited(const Step& step) {
  return step.is_task() || step.object().is_crd();
}

/// What was written and what was left out, in one line.
[[nodiscard]] std::string summary(const Plan& plan);

/// Why each object is where it is, a line each.
[[nodiscard]] std::vector<std::string> decisions(const Plan& plan);

/// `verbose` lists the large groups that otherwise fold, and the reasons for each place.
[[nodiscard]] std::string plan_as_text(const Plan& plan, bool verbose, Palette palette = {});
[[nodiscard]] std::string plan_as_json(const Plan& plan, bool verbose);
[[nodiscard]] std::string plan_as_mermaid(const Plan& plan, bool verbose);

[[nodiscard]] std::string findings_as_text(std::span<const Cause> causes, Palette palette);
[[nodiscard]] std::string findings_as_json(std::span<const Cause> causes);

/// Gives the file in the repository for a template that Helm names, or "" if that is unknown.
using TemplateFinder = std::function<std::string(const std::string& source)>;

[[nodiscard]] std::string findings_as_sarif(std::span<const Cause> causes,
                                            const TemplateFinder& find_template);

/// The page docs/rules.md.
[[nodiscard]] std::string rules_as_markdown();

}  // namespace hookfilter
