#include "output/report/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "base/text.hpp"
#include "model/pattern.hpp"
#include "rules/rule.hpp"

namespace hookfilter {
namespace {

constexpr std::size_t kMostListed = 3;

/// Each object once.
std::vector<std::string> labels_in(std::span<const Finding* const> findings) {
  std::vector<std::string> labels;
  std::unordered_set<const Item*> seen;
  for (const Finding* finding : findings) {
    if (seen.insert(finding->item).second) {
      labels.push_back(finding->item->object.label());
    }
  }
  return labels;
}

}  // namespace

std::string gist_of(const Finding& finding) {
  return fmt::format("{}\n{}\n{}\n{}\n{}", status_of(finding), finding.rule, finding.message,
                     join(finding.evidence, "\n"), join(finding.fixes, "\n"));
}

std::vector<Alike> group_alike(std::span<const Finding* const> findings) {
  std::vector<Alike> groups;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Finding* finding : findings) {
    const auto [position, is_new] = positions.try_emplace(gist_of(*finding), groups.size());
    (is_new ? groups.emplace_back() : groups[position->second]).push_back(finding);
  }
  return groups;
}

std::vector<Alike> group_alike(std::span<const Finding> findings) {
  Alike all;
  std::ranges::transform(findings, std::back_inserter(all), [](const Finding& f) { return &f; });
  return group_alike(all);
}

std::string_view status_of(const Finding& finding) {
  return finding.repair.empty() ? name_of(finding.severity) : "repaired";
}

std::string paragraph(const Finding& finding) {
  return fmt::format("{} {}.{}{}", finding.item->object.label(), finding.message,
                     finding.evidence.empty() ? "" : " ", join(finding.evidence, " "));
}

std::vector<std::string> fixes_for(std::span<const Finding* const> alike) {
  const Finding& lead = *alike.front();
  std::vector<std::string> fixes = lead.fixes;
  if (fixes.empty()) {
    const Rule& rule = rule_named(lead.rule);
    fixes.assign(rule.fixes.begin(), rule.fixes.end());
  }
  for (std::string& fix : fixes) {
    if (contains(fix, kSubject)) {
      fix = replace_all(fix, kSubject, quotable_pattern(labels_in(alike)));
    }
  }
  return fixes;
}

std::string first_line_of(const Alike& alike) {
  const Finding& lead = *alike.front();
  const std::size_t others = labels_in(alike).size() - 1;
  return fmt::format("{}{} {} [{}]", lead.item->object.label(),
                     others == 0 ? "" : fmt::format(" (one of {} objects)", others + 1),
                     lead.message, lead.rule);
}

std::vector<std::string> reasons_for(const Alike& alike, std::string_view repaired, bool verbose) {
  const Finding& lead = *alike.front();
  std::vector<std::string> lines = lead.evidence;
  if (const std::vector<std::string> labels = labels_in(alike); labels.size() > 1) {
    lines.push_back(
        fmt::format("The same goes for {}.",
                    some_of(std::span(labels).subspan(1), verbose ? labels.size() : kMostListed)));
  }
  if (lead.repair.empty()) {
    return lines;
  }
  lines.push_back(fmt::format("{}: {}.", repaired, lead.repair));
  for (const Finding* other : alike) {
    if (other->repair != lead.repair) {
      lines.push_back(fmt::format("For {}: {}.", other->item->object.label(), other->repair));
    }
  }
  return lines;
}

std::vector<std::string> message_of(const Alike& alike, bool verbose) {
  const Finding& lead = *alike.front();
  std::vector lines{first_line_of(alike), "at " + lead.item->object.location.str()};
  std::ranges::move(reasons_for(alike, "Repair", verbose), std::back_inserter(lines));
  if (lead.is_open() || !lead.fixes.empty()) {
    std::ranges::move(fixes_for(alike), std::back_inserter(lines));
  }
  return lines;
}

std::vector<std::string> repair_lines(std::span<const Finding> findings) {
  std::map<const Rule*, Alike> by_rule;
  for (const Finding& finding : findings) {
    if (!finding.repair.empty() && finding.severity != Severity::note) {
      by_rule[&rule_named(finding.rule)].push_back(&finding);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [rule, repairs] : by_rule) {
    const std::vector<std::string> labels = labels_in(repairs);
    const std::string objects = labels.size() == 2 ? join(labels, " and ") : some_of(labels, 1);
    lines.push_back(fmt::format(
        "{}{} [{}]", replace_all(rule->brief, "{}", objects),
        std::ranges::any_of(repairs, &Finding::is_guess) ? ", on a guess" : "", rule->name));
  }
  return lines;
}

}  // namespace hookfilter
