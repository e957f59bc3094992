#include "model/chart_scopes.hpp"

#include <map>
#include <utility>

namespace hookfilter {
namespace {

/// A source is `CHART/templates/...` or `CHART/charts/SUBCHART/templates/...`.
std::string_view chart_of(const Object& object) {
  const std::string_view source = object.location.source;
  const std::size_t slash = source.find('/');
  return slash == std::string_view::npos ? "" : source.substr(0, slash);
}

struct Population {
  std::size_t workloads = 0;
  bool has_tasks = false;
};

/// Of one chart, by the namespace as written.
using Census = std::map<std::string_view, Population>;

std::string_view likeliest_namespace(std::string_view chart, const Census& census) {
  std::string_view likeliest;
  Population most;
  for (const auto& [ns, population] : census) {
    if (!ns.empty() && population.workloads > most.workloads) {
      likeliest = ns;
      most = population;
    }
  }
  const auto unnamed = census.find("");
  const bool both_have_tasks =
      most.has_tasks && unnamed != census.end() && unnamed->second.has_tasks;
  return chart.empty() && both_have_tasks ? "" : likeliest;
}

std::map<std::string_view, std::string_view> namespaces_by_chart(const std::vector<Item>& items) {
  std::map<std::string_view, Census> charts;
  for (const Item& item : items) {
    if (item.object.spec.is_workload()) {
      Population& population = charts[chart_of(item.object)][item.object.ns];
      ++population.workloads;
      population.has_tasks |= item.is_task();
    }
  }
  std::map<std::string_view, std::string_view> namespaces;
  for (const auto& [chart, census] : charts) {
    namespaces[chart] = likeliest_namespace(chart, census);
  }
  return namespaces;
}

}  // namespace

void find_chart_scopes(Inventory& inventory, std::string_view default_namespace) {
  auto likeliest = namespaces_by_chart(inventory.items);
  std::map<std::pair<std::string_view, std::string_view>, ScopeId> ids;
  for (Item& item : inventory.items) {
    const std::string_view chart = chart_of(item.object);
    std::string_view ns = item.object.ns;
    if (ns.empty()) {
      ns = default_namespace.empty() ? likeliest[chart] : default_namespace;
    }
    const auto [entry, is_new] = ids.try_emplace({chart, ns}, inventory.scopes.size());
    if (is_new) {
      inventory.scopes.push_back({std::string(chart), std::string(ns)});
    }
    item.scope = entry->second;
  }
}

}  // namespace hookfilter
