#include "output/report/groups.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "base/text.hpp"

namespace hookfilter {

std::string headline(const Plan& plan) {
  return fmt::format("{}: {} in {}", name_of(plan.event), count_of(plan.steps.size(), "object"),
                     count_of(waves_of(plan.steps).size(), "wave"));
}

std::vector<Row> rows_of(std::span<const Step> wave, bool verbose) {
  constexpr std::size_t kLargestListed = 8;
  std::map<Role, std::size_t> counts;
  for (const Step& step : wave) {
    ++counts[step.item->role];
  }
  std::vector<Row> rows;
  std::map<Role, bool> folded;
  for (const Step& step : wave) {
    const Role role = step.item->role;
    if (verbose || role == Role::task || counts[role] <= kLargestListed) {
      rows.push_back({step.label(), &step});
    } else if (!std::exchange(folded[role], true)) {
      rows.push_back({fmt::format("{} {} {}", counts[role], name_of(role),
                                  role == Role::ordinary ? "objects" : "hooks")});
    }
  }
  return rows;
}

std::vector<OmissionGroup> omission_groups(const Plan& plan) {
  std::vector<OmissionGroup> groups;
  std::map<std::string_view, std::size_t> positions;
  for (const bool tasks : {true, false}) {
    for (const Omission& omission : plan.omitted) {
      if (omission.item->is_task() != tasks) {
        continue;
      }
      const auto [position, is_new] = positions.try_emplace(omission.reason, groups.size());
      if (is_new) {
        groups.push_back({omission.reason, omission.cause});
      }
      groups[position->second].labels.push_back(omission.item->object.label());
    }
  }
  return groups;
}

}  // namespace hookfilter
