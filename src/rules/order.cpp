#include "rules/order.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rules/order_wording.hpp"

namespace hookfilter {
namespace {

void refuse_contradiction(const Unmet& unmet, const OrderWording& wording) {
  const Step& user = wording.step(unmet.steps.front());
  const Step& needed = wording.step(unmet.steps.back());
  if (unmet.fault == Unmet::Fault::late && unmet.requirement->reason == Reason::needs &&
      unmet.steps.size() == 2 && needed.is_placed_by_user() && needed.wave >= user.wave &&
      user.phase != Phase::setup && (needed.phase != user.phase || !needed.in_hook_phase())) {
    throw Error(fmt::format("{}: {} needs {}, but --move has put that in {}, which is too late",
                            user.object().location.str(), user.label(), needed.label(),
                            name_of(needed.phase)));
  }
}

/// Collects the findings. One late object is one finding of a rule, unless several users are left
/// to hang for it.
class OrderFindings {
 public:
  explicit OrderFindings(const Plan& plan) : plan_(plan), wording_(plan) {
    for (const Step& step : plan.steps) {
      stuck_.insert(step.is_stuck ? step.item : nullptr);
    }
    for (const Finding& finding : plan.findings) {
      warned_.emplace(finding.rule, finding.item);
    }
  }

  void add_warning(const Unmet& unmet) {
    refuse_contradiction(unmet, wording_);
    still_unmet_.insert(unmet.fault == Unmet::Fault::masked ? nullptr : unmet.requirement);
    Finding finding = wording_.open_fault(unmet);
    if (unmet.fault == Unmet::Fault::late &&
        (unmet.is_minor ||
         !is_news(unmet, finding, !wording_.step(unmet.steps.back()).object().is_setup()))) {
      return;
    }
    if (finding.is_open()) {
      warned_.emplace(finding.rule, finding.item);
    }
    findings_.push_back(std::move(finding));
  }

  /// `unmet` is a step that is late in Helm's order. What the user has asked for is no repair.
  void add_repair(const Unmet& unmet) {
    const Requirement& requirement = *unmet.requirement;
    if (requirement.strength <= Strength::habit || requirement.strength == Strength::user ||
        still_unmet_.contains(&requirement) ||
        stuck_.contains(wording_.step(unmet.steps.front()).item)) {
      return;
    }
    Finding finding = wording_.fault(unmet);
    if (warned_.contains({finding.rule, finding.item}) ||
        (requirement.reason == Reason::binds && finding.item->given_role) ||
        (requirement.reason == Reason::answers && explained_.contains(finding.item)) ||
        !is_news(unmet, finding, false)) {
      return;
    }
    for (const StepId id : std::span(unmet.steps).subspan(1)) {
      explained_.insert(wording_.step(id).item);
    }
    explained_.insert(requirement.source->needed.item);
    finding.repair = wording_.repair(unmet);
    findings_.push_back(std::move(finding));
  }

  /// Adds what has moved only to keep Helm's order, and returns all.
  std::vector<Finding> finish() && {
    std::map<StepId, std::vector<std::string>> callees;
    for (const Step& step : plan_.steps) {
      if (step.cause && step.cause->reason == Reason::may_call && !step.object().is_service()) {
        callees[step.cause->step].push_back(step.object().label());
      }
      if (stuck_.contains(step.item)) {
        continue;
      }
      if (callees.contains(step.id)) {
        findings_.push_back(
            {.message = "would overtake what it may call",
             .evidence = {fmt::format("It has moved earlier, but Helm runs it after {}.",
                                      some_of(callees.at(step.id), 3))},
             .repair = "what it may call moves too",
             .rule = "task-order",
             .item = step.item});
      }
      if (step.cause && step.cause->reason == Reason::helm_order &&
          !explained_.contains(step.item)) {
        findings_.push_back({.message = "would be overtaken by " + step.cause->item->object.label(),
                             .evidence = {"Helm runs it before that task, which has moved."},
                             .repair = "it moves too",
                             .rule = "task-order",
                             .item = step.item});
      }
    }
    return std::move(findings_);
  }

 private:
  bool is_news(const Unmet& unmet, const Finding& finding, bool is_per_user) {
    const bool is_own =
        unmet.requirement->gate == Gate::start && unmet.requirement->until == Until::ready;
    return said_
        .emplace(finding.rule, unmet.steps.back(), is_per_user || is_own ? finding.item : nullptr)
        .second;
  }

  const Plan& plan_;
  OrderWording wording_;
  std::vector<Finding> findings_;
  std::set<std::tuple<std::string_view, StepId, const Item*>> said_;
  std::set<std::pair<std::string_view, const Item*>> warned_;
  std::set<const Requirement*> still_unmet_;
  std::set<const Item*> stuck_;
  std::set<const Item*> explained_;  ///< Those whose move has a finding.
};

}  // namespace

std::vector<Finding> order_findings(const Plan& plan, const Verdict& before, const Verdict& after) {
  OrderFindings findings(plan);
  for (const Unmet& unmet : after.unmet) {
    findings.add_warning(unmet);
  }
  // A webhook gets a finding of its own only if none about what it admits has named it.
  for (const bool is_of_webhook : {false, true}) {
    for (const Unmet& unmet : before.unmet) {
      if (unmet.fault == Unmet::Fault::late &&
          (unmet.requirement->reason == Reason::answers) == is_of_webhook) {
        findings.add_repair(unmet);
      }
    }
  }
  return std::move(findings).finish();
}

}  // namespace hookfilter
