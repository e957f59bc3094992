#pragma once

#include <string_view>

#include "model/inventory.hpp"

namespace hookfilter {

/// Sorts the items into releases, by their namespace and their top-level chart.
///
/// If `default_namespace` is empty, an object without a namespace is taken to be where most of its
/// chart's workloads are. If the chart is unknown too, and there are tasks both with and without
/// that namespace, they count as two releases.
void find_chart_scopes(Inventory& inventory, std::string_view default_namespace);

}  // namespace hookfilter
