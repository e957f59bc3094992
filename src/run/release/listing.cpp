#include "run/release/listing.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "manifest/to_json.hpp"
#include "run/release/lease.hpp"

namespace hookfilter {
namespace {

std::string in_utc(Moment moment) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(moment.time_since_epoch().count()));
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace

std::string releases_as_text(std::span<const Record> records, Moment now) {
  using Line = std::array<std::string, 6>;
  std::vector<Line> lines{{"NAMESPACE", "NAME", "LATEST RUN", "OBJECTS", "UPDATED", "CHART"}};
  for (const Record& record : records) {
    const ReleaseStatus& release_status = record.release_status;
    const auto& [chart, version] = release_status.chart;
    lines.push_back({record.owner.ns, record.owner.release,
                     fmt::format("{} {}", name_of(release_status.event),
                                 name_of(state_at(release_status, now))),
                     std::to_string(release_status.objects), in_utc(release_status.updated),
                     printable(version.empty() ? chart : fmt::format("{}-{}", chart, version))});
  }
  std::array<std::size_t, 6> widths{};
  for (const Line& line : lines) {
    std::ranges::transform(line, widths, widths.begin(), [](const std::string& cell, auto width) {
      return std::max(cell.size(), width);
    });
  }
  std::string text;
  for (const Line& line : lines) {
    std::string row;
    for (std::size_t i = 0; i < line.size(); ++i) {
      row += fmt::format("{:{}}   ", line.at(i), widths.at(i));
    }
    text.append(trim(row)).append("\n");
  }
  return text;
}

std::string releases_as_json(std::span<const Record> records, Moment now) {
  Json releases = Json::array();
  for (const Record& record : records) {
    const ReleaseStatus& release_status = record.release_status;
    releases.push_back({{"namespace", record.owner.ns},
                        {"name", record.owner.release},
                        {"installed", release_status.is_installed},
                        {"event", name_of(release_status.event)},
                        {"state", name_of(state_at(release_status, now))},
                        {"objects", release_status.objects},
                        {"updated", in_utc(release_status.updated)},
                        {"chart", or_null(release_status.chart.name)},
                        {"chartVersion", or_null(release_status.chart.version)}});
  }
  return dump({{"releases", releases}});
}

}  // namespace hookfilter
