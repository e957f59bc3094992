#include "rules/outcome.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_map>

namespace hookfilter {
namespace {

void make(const edits::Remove& /*edit*/, Step& step) { step.item = nullptr; }

void make(const edits::Join& edit, Step& step) {
  step.placement = Placement::repair;
  step.home = step.phase = edit.phase;
  step.moved = true;
}

void make(const edits::Pin& edit, Step& step) { step.reach = {Reach::To::nowhere, edit.why}; }

void make(const edits::SetLifetime& edit, Step& step) { step.lifetime = edit.lifetime; }

void make(const edits::Ask& edit, Step& step) { step.*edit.flag = true; }

void make(const edits::Rename& edit, Step& step) {
  step.repairs.push_back({{"metadata", "name"}, edit.name});
  step.new_name = edit.name;
}

void make(const edits::Rewrite& edit, Step& step) { step.repairs.push_back(edit.change); }

}  // namespace

bool Outcome::apply_to(Plan& plan, std::string_view rule) && {
  for (Finding& finding : findings_) {
    finding.rule = rule;
    if (applies_to(*finding.item)) {
      plan.findings.push_back(std::move(finding));
    }
  }
  if (edits_.empty()) {
    return false;
  }

  const std::vector<Step*> steps = steps_by_id(plan);
  std::vector<Step> added;
  std::unordered_map<const Item*, Changes> by_item;
  for (const Edit& any : edits_) {
    std::visit(
        [&]<class T>(const T& edit) {
          if constexpr (std::is_same_v<T, Step>) {
            added.push_back(edit);
          } else if constexpr (std::is_same_v<T, edits::RewriteItem>) {
            by_item[edit.item].push_back(edit.change);
          } else if (applies_to(*steps[edit.step]->item)) {
            make(edit, *steps[edit.step]);
          }
        },
        any);
  }
  std::erase_if(plan.steps, [](const Step& step) { return step.item == nullptr; });
  for (Step& step : added) {
    if (applies_to(*step.item)) {
      plan.add(std::move(step));
    }
  }
  for (auto* list : {&plan.steps, &plan.deferred}) {
    for (Step& step : *list) {
      if (const auto found = by_item.find(step.item); found != by_item.end()) {
        std::ranges::copy(found->second, std::back_inserter(step.repairs));
      }
    }
  }
  tidy_omissions(plan);
  return true;
}

}  // namespace hookfilter
