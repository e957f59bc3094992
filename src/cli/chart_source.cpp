#include "cli/chart_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/helm_arguments.hpp"
#include "cli/input.hpp"

namespace hookfilter {
namespace {

bool is_typed(const CommandLine& line, std::string_view option) {
  return std::ranges::any_of(line.flags,
                             [&](const Setting& flag) { return flag.option->name == option; });
}

void refuse_flags_of_charts(const CommandLine& line, const Options& options) {
  for (const std::string_view option : {"values", "set", "chart-version", "helm-arg", "release"}) {
    if (is_typed(line, option) && (option != "release" || options.release.empty())) {
      throw Error(fmt::format("--{} needs --chart{}", option,
                              option == "values" ? "; name a file of manifests without -f" : ""));
    }
  }
}

/// The release has one name, whichever of the two options gives it.
void share_name(Options& options) {
  if (options.has_layout_name && options.chart.release.empty()) {
    options.chart.release = options.layout_options.name;
  } else if (!options.has_layout_name && !options.chart.release.empty()) {
    options.layout_options.name = replace_all(options.chart.release, ".", "-");
  }
}

}  // namespace

void choose_source(const CommandLine& line, Options& options) {
  std::string& reference = options.chart.reference;
  const std::vector<std::string>& inputs = line.operands;
  const bool has_chart_input = std::ranges::any_of(inputs, is_chart_directory);
  if (is_typed(line, "chart") ? !inputs.empty() : has_chart_input && inputs.size() > 1) {
    throw Error("a chart is the whole input, so no other can be named beside it");
  }
  // One config file serves every command, and a post-renderer's input always comes from Helm.
  const bool is_post_renderer = line.verb == Verb::filter && options.target != nullptr &&
                                options.target->describe(options.target_options).picks_hooks();
  if (has_chart_input) {
    reference = inputs.front();
  } else if (!inputs.empty() || (is_post_renderer && !is_typed(line, "chart"))) {
    reference.clear();
  }
  if (reference.empty()) {
    refuse_flags_of_charts(line, options);
    return;
  }
  if (options.runs_on_cluster() && options.chart.release.empty()) {
    throw Error("a chart needs the name of its release here: --release NAME");
  }
  refuse_reserved_flags(options.chart.arguments);
  share_name(options);
  if (options.chart_dir.empty() && is_chart_directory(reference)) {
    options.chart_dir = reference;
  }
  if (reference.starts_with('-')) {
    reference = "./" + reference;  // Helm would take it for a flag.
  }
}

std::vector<std::string> template_arguments(const ChartOptions& chart) {
  std::vector<std::string> words{chart.release.empty() ? "release-name" : chart.release,
                                 chart.reference};
  if (!chart.version.empty()) {
    words.push_back("--version=" + chart.version);
  }
  words.insert(words.end(), chart.arguments.begin(), chart.arguments.end());
  return words;
}

}  // namespace hookfilter
