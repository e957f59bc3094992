// Plans and rules for people to read.

#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "output/report/groups.hpp"
#include "output/report/lines.hpp"
#include "output/report/reasons.hpp"
#include "output/report/report.hpp"
#include "rules/rule.hpp"

namespace hookfilter {
namespace {

std::string remarks_on(const Step& step) {
  std::vector<std::string> remarks;
  if (step.item->hook) {
    remarks.emplace_back(name_of(step.item->role));
  }
  if (is_awaited(step)) {
    remarks.emplace_back(step.is_task() ? "wait until complete" : "wait until established");
  }
  if (step.moved) {
    remarks.emplace_back("moved here");
  }
  for (const Item* earlier : step.after) {
    remarks.push_back("after " + earlier->object.label());
  }
  if (step.lifetime == Lifetime::create_once) {
    remarks.emplace_back("created once");
  }
  return join(remarks, ", ");
}

/// `steps` are those of one event.
void add_waves(Lines& lines, std::span<const Step> steps, bool verbose) {
  const Reasons reasons(verbose ? steps : steps.first(0));
  for (const auto wave : waves_of(steps)) {
    const Step& first = wave.front();
    const bool is_deleted = first.bundle() == Bundle{Event::remove, Phase::main};
    lines.heading(fmt::format("wave {}  {}{}", first.wave, name_of(first.bundle()),
                              is_deleted ? " (deleted)" : ""));
    const std::vector<Row> rows = rows_of(wave, verbose);
    const auto width =
        std::ranges::max(rows, {}, [](const Row& r) { return r.label.size(); }).label.size();
    for (const Row& row : rows) {
      const std::string remarks = row.step == nullptr ? "" : remarks_on(*row.step);
      lines.add("  {}", trim(fmt::format("{:{}}  {}", row.label, width, remarks)));
      std::string_view word = "because";
      for (const std::string& reason :
           verbose ? reasons.of(*row.step) : std::vector<std::string>()) {
        lines.add("      {} {}", std::exchange(word, "and"), reason);
      }
    }
  }
}

void add_findings(Lines& lines, const Plan& plan, bool verbose) {
  for (const auto& [status, title, colour] : {std::tuple{"error", "errors", Colour::red},
                                              {"warning", "warnings", Colour::yellow},
                                              {"repaired", "repairs", Colour::green},
                                              {"note", "notes", Colour::cyan}}) {
    std::map<std::string_view, std::vector<std::string>> folded;
    bool is_first = true;
    for (const Finding& finding : plan.findings) {
      if (status_of(finding) != status) {
        continue;
      }
      if (std::exchange(is_first, false)) {
        lines.heading(title, colour);
      }
      if (finding.severity == Severity::note && !verbose) {
        folded[finding.rule].push_back(finding.item->object.label());
      } else {
        lines.add("  {}: {}", finding.rule, sentence(finding));
      }
    }
    for (const auto& [rule, labels] : folded) {
      lines.add("  {}: {}", rule, some_of(labels, 3));
    }
  }
}

}  // namespace

std::string plan_as_text(const Plan& plan, bool verbose, Palette palette) {
  Lines lines(palette);
  lines.add("{}", headline(plan));
  add_waves(lines, plan.steps, verbose);
  if (!plan.deferred.empty()) {
    lines.heading("kept for other events:");
  }
  for (const auto steps : events_of(plan.deferred)) {
    add_waves(lines, steps, verbose);
  }
  add_findings(lines, plan, verbose);
  if (!plan.omitted.empty()) {
    lines.heading("left out");
  }
  for (const auto& [reason, cause, labels] : omission_groups(plan)) {
    if (!verbose && labels.size() > 8) {
      lines.add("  {} ({})", some_of(labels, 3), reason);
      continue;
    }
    for (const std::string& label : labels) {
      lines.add("  {} ({})", label, reason);
    }
  }
  return lines.take();
}

std::string rules_as_markdown() {
  std::string page =
      "# Rules\n\n"
      "<!-- Written by `hookfilter rules`. Edit src/rules/table.cpp instead. -->\n\n"
      "Each rule finds one fault. `lint` reports it, and the filter repairs it where the event "
      "and\n"
      "the tool call for that. `--disable RULE` turns a rule off, and [`--move`](overrides.md)\n"
      "overrules them all. In a fix, `Kind/NAME` stands for the object of the finding.\n"
      "[Planning](planning.md#words) explains the words.\n";
  for (const Rule& rule : rules()) {
    page += fmt::format("\n## {}\n\n{}\n\n- **What hookfilter does:** {}\n- **Fix:** {}\n",
                        rule.name, rule.explanation, rule.repair, rule.fix);
  }
  return page;
}

}  // namespace hookfilter
