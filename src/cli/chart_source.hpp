#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"

namespace hookfilter {

/// Decides whether the input is a chart, and leaves `options.chart.reference` empty if it is not.
/// Throws an Error if the command line is of two minds about that.
void choose_source(const CommandLine& line, Options& options);

/// What follows `helm template` for a chart that `choose_source` has chosen.
[[nodiscard]] std::vector<std::string> template_arguments(const ChartOptions& chart);

}  // namespace hookfilter
