// What `lint` says, for people to read.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "output/report/lines.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

/// `findings` are those of one rule that have one fix.
void add_rule(Lines& lines, std::span<const Finding* const> findings, std::string_view indent) {
  for (std::size_t i = 0; i < findings.size(); ++i) {
    const Finding& finding = *findings[i];
    const Object& object = finding.item->object;
    if (i > 0 && finding.message == findings[i - 1]->message) {
      lines.add("{}likewise {}, at {}", indent, object.label(), object.location.str());
    } else {
      lines.add("{}{} {}.", indent, object.label(), finding.message);
    }
    if (!finding.repair.empty() &&
        (i + 1 == findings.size() || findings[i + 1]->repair != finding.repair)) {
      lines.add("{}with hookfilter: {}.", indent, finding.repair);
    }
  }
}

void add_cause(Lines& lines, const Cause& cause) {
  constexpr std::array kColours{Colour::cyan, Colour::yellow, Colour::red};
  const Finding& lead = cause.lead();
  lines.start(Colour::bold, lead.item->object.location.str() + ": ");
  lines.start(kColours.at(static_cast<std::size_t>(cause.severity())), name_of(cause.severity()));
  lines.add(": {}", lead.rule);
  for (std::span rest(cause.findings); !rest.empty();) {
    const Finding& first = *rest.front();
    const std::span same(rest.begin(), std::ranges::find_if(rest, [&](const Finding* other) {
                           return other->rule != first.rule || other->fix != first.fix;
                         }));
    const bool follows = first.rule != lead.rule;
    const std::string_view indent = follows ? "    " : "  ";
    if (follows) {
      lines.add("  leads to: {}", first.rule);
    }
    add_rule(lines, same, indent);
    if (!follows || std::ranges::any_of(same, &Finding::is_open)) {
      lines.add("{}fix: {}", indent, first.fix);
    }
    rest = rest.subspan(same.size());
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
