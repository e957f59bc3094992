#include "targets/cso/handover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/read.hpp"
#include "output/files.hpp"
#include "output/static_chart.hpp"

namespace hookfilter {
namespace {

/// By the name of an object's file, the charts that have it.
using Charts = std::map<std::string, std::set<std::string>>;

template <class Files, class PathOf = std::identity>
Charts charts_of(const Files& files, PathOf path_of = {}) {
  Charts charts;
  for (const auto& file : files) {
    const std::vector<std::string_view> parts = split(std::invoke(path_of, file), '/');
    if (parts.size() == 3) {
      charts[std::string(parts[2])].emplace(parts[0]);
    }
  }
  return charts;
}

}  // namespace

void refuse_unsafe_cso_moves(const LayoutRequest& request, const std::string& owner,
                             const Plan& install, std::span<const File> files) {
  Charts before = charts_of(written_paths(request, owner));
  Charts after = charts_of(files, &File::path);
  const auto is_for_install = [&](std::string_view chart) {
    return contains(chart.substr(std::min(request.options.name.size(), chart.size())), "-install-");
  };
  for (const Step& step : install.steps) {
    const Object& object = step.object();
    const std::string file = file_stem(step, request) + ".yaml";
    for (const std::string& chart : before[file]) {
      const std::string path = fmt::format("{}/templates/{}", chart, file);
      if (step.is_task() || after[file].contains(chart) || is_for_install(chart) ||
          !request.existing(path)) {
        continue;
      }
      if (step.is_lasting() && request.existing(chart + "/overwrite.yaml")) {
        throw Failure(fmt::format(
            "{}: {} would leave the chart {}, and the operator prunes a chart that had an "
            "overwrite.yaml; nothing was written\n"
            "1. delete {}/overwrite.yaml, which a static chart does not need\n"
            "2. release that, and upgrade every cluster to it\n"
            "3. run this command again",
            object.location.str(), object.label(), chart, chart));
      }
      // A custom resource is durable for as long as nothing shows that only a task uses it.
      if (object.traits.custom != nullptr && std::ranges::all_of(after[file], is_for_install)) {
        throw Failure(fmt::format(
            "{}: {} would be in the install stage alone, so the next upgrade would delete it; "
            "nothing was written\nto keep it, add --role {}; to let it go, delete {}",
            object.location.str(), object.label(), shell_word(object.label() + "=durable"), path));
      }
    }
  }
}

std::optional<std::string> cso_leftovers(const LayoutRequest& request, const std::string& owner,
                                         std::span<const File> files) {
  const Charts after = charts_of(files, &File::path);
  const std::set<std::string> rendered = rendered_labels(request);
  std::vector<std::string> labels;
  for (const auto& [file, charts] : charts_of(written_paths(request, owner))) {
    const std::string path = fmt::format("{}/templates/{}", *charts.begin(), file);
    if (after.contains(file) || charts.begin()->ends_with("-task")) {
      continue;
    }
    const std::string text = manifests_of(path, request.existing(path).value_or(""));
    for (const Object& object : read_manifests({path, text}).objects) {
      // Its file has another name if the chart has started to write its namespace.
      if (!rendered.contains(object.label())) {
        labels.push_back(object.label());
      }
    }
  }
  if (labels.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "the add-on no longer has {}, which the operator may not prune\n"
      "Delete what is left in each cluster.\n"
      "To get past --strict, delete the files of those objects from the directory.",
      some_of(labels, 12));
}

}  // namespace hookfilter
