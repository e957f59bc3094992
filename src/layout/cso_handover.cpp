#include "layout/cso_handover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "layout/files.hpp"

namespace hookfilter {
namespace {

/// By the name of an object's file, the charts that have it.
using Charts = std::map<std::string, std::set<std::string>>;

void add_path(std::string_view path, Charts& charts) {
  if (const std::vector<std::string_view> parts = split(path, '/'); parts.size() == 3) {
    charts[std::string(parts[2])].emplace(parts[0]);
  }
}

}  // namespace

void refuse_unsafe_cso_moves(const LayoutRequest& request, const std::string& owner,
                             const Plan& install, std::span<const File> files) {
  Charts before;
  Charts after;
  for (const std::string& path : written_paths(request, owner)) {
    add_path(path, before);
  }
  for (const File& file : files) {
    add_path(file.path, after);
  }
  const auto is_for_install = [&](std::string_view chart) {
    return contains(chart.substr(std::min(request.options.name.size(), chart.size())), "-install-");
  };
  for (const Step& step : install.steps) {
    const Object& object = step.object();
    const std::string file = file_stem(step) + ".yaml";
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

}  // namespace hookfilter
