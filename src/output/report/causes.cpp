#include "output/report/causes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

#include "base/text.hpp"
#include "output/report/messages.hpp"

namespace hookfilter {
namespace {

/// The rules about an object that is needed before it comes. Each may lead to the later ones.
constexpr auto kRulesOfOrder =
    std::to_array<std::string_view>({"wait-deadlock", "sync-phase", "late-task", "late-service",
                                     "late-dependency", "task-order", "lost-order"});

/// Findings of one cause have the same key.
using CauseKey = std::tuple<Severity, const Item*, std::string>;

CauseKey key_of(const Finding& finding) {
  // One late object can leave many others waiting.
  const bool is_shared = finding.rule == "late-dependency" && finding.is_open();
  if (!holds(kRulesOfOrder, finding.rule) || is_shared) {
    return {finding.severity, nullptr, gist_of(finding)};
  }
  return finding.severity == Severity::note ? CauseKey(Severity::note, finding.item, finding.rule)
                                            : CauseKey(Severity::warning, finding.origin, "");
}

}  // namespace

Severity Cause::severity() const {
  return std::ranges::max(findings, {}, &Finding::severity)->severity;
}

bool Cause::is_open() const { return std::ranges::any_of(findings, &Finding::is_open); }

std::vector<const Item*> Cause::items() const {
  std::vector<const Item*> items;
  std::set<const Item*> seen;
  for (const Finding* finding : findings) {
    if (seen.insert(finding->item).second) {
      items.push_back(finding->item);
    }
  }
  return items;
}

std::vector<Cause> causes_of(std::span<const Finding> findings) {
  std::vector<Cause> causes;
  std::map<CauseKey, std::size_t> positions;
  for (const Finding& finding : findings) {
    const auto [position, is_new] = positions.try_emplace(key_of(finding), causes.size());
    (is_new ? causes.emplace_back() : causes[position->second]).findings.push_back(&finding);
  }
  for (Cause& cause : causes) {
    std::ranges::stable_sort(cause.findings, {}, [](const Finding* finding) {
      return std::tuple(std::ranges::find(kRulesOfOrder, finding->rule),
                        holds(kRulesOfOrder, finding->rule) && finding->item != finding->origin,
                        finding->item);
    });
  }
  std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
    return std::tuple(-static_cast<int>(cause.severity()), !cause.is_open(), cause.lead().item);
  });
  return causes;
}

}  // namespace hookfilter
