// What `lint` says, for people to read.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "output/report/lines.hpp"
#include "output/report/messages.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

void add_cause(Lines& lines, const Cause& cause) {
  constexpr std::array kColours{Colour::cyan, Colour::yellow, Colour::red};
  lines.start(Colour::bold, cause.lead().item->object.location.str() + ": ");
  lines.start(kColours.at(static_cast<std::size_t>(cause.severity())), name_of(cause.severity()));
  for (const Alike& alike : group_alike(cause.findings)) {
    const bool follows = alike.front() != &cause.lead();
    lines.add("{}: {}", follows ? "  with it" : "", first_line_of(alike));
    std::vector<std::string> details = reasons_for(alike, "With hookfilter", /*verbose=*/false);
    if (!follows || alike.front()->is_open()) {
      std::ranges::move(fixes_for(alike), std::back_inserter(details));
    }
    for (const std::string& line : details) {
      lines.add("{}{}", follows ? "    " : "  ", line);
    }
  }
  lines.add("");
}

}  // namespace

std::string findings_as_text(std::span<const Cause> causes, Palette palette) {
  if (causes.empty()) {
    return "no findings\n";
  }
  Lines lines(palette);
  std::map<Severity, std::size_t> counts;
  std::size_t repaired = 0;
  for (const Cause& cause : causes) {
    add_cause(lines, cause);
    ++counts[cause.severity()];
    repaired += cause.severity() == Severity::warning && !cause.is_open() ? 1U : 0U;
  }
  lines.add("{}, {}{}, {}", count_of(counts[Severity::error], "error"),
            count_of(counts[Severity::warning], "warning"),
            repaired == 0 ? "" : fmt::format(" (hookfilter repairs {})", repaired),
            count_of(counts[Severity::note], "note"));
  return lines.take();
}

}  // namespace hookfilter
