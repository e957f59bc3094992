// The command that judges a chart's hooks.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.hpp"
#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "model/words.hpp"
#include "output/report/report.hpp"

namespace hookfilter::commands {
namespace {

namespace fs = std::filesystem;

/// Whether a target that runs hooks would never meet an older version of `task`.
bool is_created_anew(const Item& task) {
  const Hook& hook = task.as_hook();
  return hook.policy.before_creation || hook.policy.on_success || task.given_role ||
         without_volatile_suffix(task.object.name) != task.object.name;
}

/// The filter repairs whatever might go wrong. A warning of `lint` is for what will.
void weigh(std::vector<Finding>& findings, const Options& options) {
  const auto is_no_fault = [](const Finding& finding) {
    return finding.rule == "immutable-job" && is_created_anew(*finding.item);
  };
  std::erase_if(findings, [&](const Finding& one) {
    return (is_no_fault(one) || one.is_asked_for) && !one.repair.empty();
  });
  const bool is_general = options.target == nullptr && !options.event;
  for (Finding& finding : findings) {
    if (finding.is_side_effect || (is_general && (finding.is_mild || is_no_fault(finding)))) {
      finding.severity = Severity::note;
    }
  }
}

/// Code scanning wants paths from the root of the repository, wherever we run.
fs::path from_repository_root(const fs::path& directory) {
  const fs::path whole = fs::canonical(directory);
  fs::path root = whole;
  while (root.has_relative_path() && !fs::exists(root / ".git")) {
    root = root.parent_path();
  }
  return whole.lexically_relative(root.has_relative_path() ? root : fs::current_path());
}

TemplateFinder templates_in(const fs::path& chart) {
  if (chart.empty()) {
    return [](const std::string& /*source*/) { return std::string(); };
  }
  if (!is_chart_directory(chart)) {
    throw Error(fmt::format("--chart-dir: {} has no Chart.yaml", chart.string()));
  }
  return [chart, prefix = from_repository_root(chart)](const std::string& source) -> std::string {
    // Helm's path starts with the chart's name. A packed subchart has no files to point at.
    const fs::path inner = fs::path(source.substr(source.find('/') + 1)).relative_path();
    std::error_code error;
    return (prefix / (fs::is_regular_file(chart / inner, error) ? inner : "Chart.yaml"))
        .lexically_normal();
  };
}

bool fails(const Cause& cause, FailOn level) {
  return level == FailOn::unrepaired
             ? cause.is_open()
             : cause.severity() >= (level == FailOn::error ? Severity::error : Severity::warning);
}

}  // namespace

int lint(Request& request) {
  const Options& options = request.options;
  Target described = options.target == nullptr ? any_target(options.target_options)
                                               : options.target->describe(options.target_options);
  const std::span<const Event> events =
      options.event ? std::span(&*options.event, 1) : request.target().linted_events;
  if (options.event) {
    described.defers.clear();
  }
  request.take_inventory(described);
  Plan plan = request.plan(events.front(), described);
  for (const Event event : events.subspan(1)) {
    add_findings(plan, request.plan(event, described));
  }
  request.warn_of_refusal(plan);
  request.warn(plan);

  weigh(plan.findings, options);
  const std::vector<Cause> causes = causes_of(plan.findings);
  request.write_report(options.format == Format::json ? findings_as_json(causes)
                       : options.format == Format::sarif
                           ? findings_as_sarif(causes, templates_in(options.chart_dir))
                           : findings_as_text(causes, request.palette()));
  request.enforce_strict(plan);
  return std::ranges::any_of(causes,
                             [&](const Cause& cause) { return fails(cause, options.fail_on); })
             ? 1
             : 0;
}

}  // namespace hookfilter::commands
