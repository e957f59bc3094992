// Plans and rules for people to read.

#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "output/report/groups.hpp"
#include "output/report/lines.hpp"
#include "output/report/messages.hpp"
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
  const std::vector<Alike> groups = group_alike(plan.findings);
  for (const auto& [status, title, colour] : {std::tuple{"error", "errors", Colour::red},
                                              {"warning", "warnings", Colour::yellow},
                                              {"repaired", "repairs", Colour::green},
                                              {"note", "notes", Colour::cyan}}) {
    std::map<std::string_view, std::vector<std::string>> folded;
    bool is_first = true;
    for (const Alike& alike : groups) {
      const Finding& lead = *alike.front();
      if (status_of(lead) != status) {
        continue;
      }
      if (std::exchange(is_first, false)) {
        lines.heading(title, colour);
      }
      if (lead.severity == Severity::note && !verbose) {
        std::ranges::transform(alike, std::back_inserter(folded[lead.rule]),
                               [](const Finding* one) { return one->item->object.label(); });
        continue;
      }
      std::string_view indent = "  ";
      for (const std::string& line : message_of(alike, verbose)) {
        lines.add("{}{}", std::exchange(indent, "    "), line);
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
      "Each rule finds one fault, which `lint` reports and the filter repairs where it can.\n"
      "`--disable RULE` and [`--ignore`](overrides.md) turn a rule off.\n"
      "`Kind/NAME` stands for the object of the finding.\n";
  for (const Rule& rule : rules()) {
    page += fmt::format("\n## {}\n\n{}\n\n- **hookfilter:** {}\n", rule.name, rule.explanation,
                        rule.repair);
    for (const std::string_view fix : rule.fixes) {
      const std::size_t flags = fix.find(": --");
      page += flags == std::string_view::npos
                  ? fmt::format("- **Fix:** {}\n", fix)
                  : fmt::format("- {}: `{}`\n", fix.substr(0, flags), fix.substr(flags + 2));
    }
  }
  return page;
}

}  // namespace hookfilter
