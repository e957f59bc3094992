#include "rules/outcome.hpp"

#include <algorithm>
#include <unordered_map>

#include "plan/arrange.hpp"

namespace hookfilter {
namespace {

/// Makes one edit, and returns whether it can change the order.
class Editor {
 public:
  explicit Editor(Plan& plan) : plan_(plan), positions_(plan.ids) {
    for (std::size_t i = 0; i < plan.steps.size(); ++i) {
      positions_[plan.steps[i].id] = i;
    }
  }

  bool operator()(const Edge& edge) {
    plan_.edges.push_back(edge);
    return true;
  }

  bool operator()(Step&& step) {
    positions_.push_back(plan_.steps.size());
    plan_.add(std::move(step));
    return true;
  }

  bool operator()(edits::Remove edit) {
    step(edit.step).item = nullptr;
    return true;
  }

  bool operator()(edits::Join edit) {
    Step& joining = step(edit.step);
    joining.placement = Placement::repair;
    joining.home = edit.phase;
    joining.moved = true;
    return true;
  }

  bool operator()(edits::Float edit) {
    step(edit.step).placement = Placement::edges;
    step(edit.step).moved |= edit.is_move;
    return true;
  }

  bool operator()(edits::SetLifetime edit) {
    step(edit.step).lifetime = edit.lifetime;
    return plan_.consumer.ordering == Ordering::sequence;
  }

  bool operator()(edits::Ask edit) {
    step(edit.step).*edit.flag = true;
    return false;
  }

  bool operator()(edits::Rename&& edit) {
    step(edit.step).repairs.push_back({{"metadata", "name"}, edit.name});
    step(edit.step).new_name = std::move(edit.name);
    return true;
  }

  bool operator()(edits::Rewrite&& edit) {
    step(edit.step).repairs.push_back(std::move(edit.change));
    return false;
  }

  bool operator()(edits::RewriteItem&& edit) {
    by_item_[edit.item].push_back(std::move(edit.change));
    return false;
  }

  void finish() {
    for (auto* steps : {&plan_.steps, &plan_.deferred}) {
      for (Step& step : *steps) {
        if (const auto found = by_item_.find(step.item); found != by_item_.end()) {
          std::ranges::copy(found->second, std::back_inserter(step.repairs));
        }
      }
    }
  }

 private:
  Step& step(StepId id) { return plan_.steps[positions_[id]]; }

  Plan& plan_;
  std::vector<std::size_t> positions_;
  std::unordered_map<const Item*, Changes> by_item_;
};

}  // namespace

void Outcome::apply_to(Plan& plan, std::string_view rule, std::string_view fix) && {
  for (Finding& finding : findings_) {
    finding.rule = rule;
    finding.fix = finding.fix.empty() ? fix : finding.fix;
    if (!finding.item->ignores(rule)) {
      plan.findings.push_back(std::move(finding));
    }
  }
  if (edits_.empty()) {
    return;
  }
  Editor editor(plan);
  bool reorders = false;
  for (Edit& edit : edits_) {
    reorders |= std::visit(editor, std::move(edit));
  }
  editor.finish();
  if (reorders) {
    std::erase_if(plan.steps, [](const Step& step) { return step.item == nullptr; });
    tidy_omissions(plan);
    arrange(plan);
  }
}

}  // namespace hookfilter
