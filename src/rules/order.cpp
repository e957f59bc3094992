#include "rules/order.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "rules/outcome.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kRunsTooLate =
    "but a tool that waits runs it only once the workloads are ready";
constexpr std::string_view kExactOrder =
    "--event install, then --event upgrade, gives Helm's exact order";

class Wording {
 public:
  explicit Wording(const Plan& plan) : plan_(plan), steps_(steps_by_id(plan)) {}

  /// What is wrong, as a finding that nothing has repaired.
  [[nodiscard]] Finding fault(const Unmet& unmet) const {
    const Step& first = step(unmet.steps.front());
    switch (unmet.fault) {
      case Unmet::Fault::late:
        return late(unmet);
      case Unmet::Fault::circle:
        return circle(unmet);
      case Unmet::Fault::masked:
        return {"wait-deadlock", Severity::note, step(unmet.steps.back()).item,
                fmt::format("shares a wave with {}, which waits for it; if it fails, the tool "
                            "goes on waiting for that",
                            first.object().label())};
      case Unmet::Fault::race:
        return {"lost-order", Severity::warning, step(unmet.steps.back()).item, race(unmet)};
      case Unmet::Fault::overtaken:
        return {
            "sync-phase", Severity::warning, first.item,
            fmt::format("runs before upgrades only, but the first sync runs it too; so {} comes "
                        "ahead of it, and later syncs update that before it runs; {}",
                        label(unmet.steps.back()), kExactOrder)};
      default:
        return {
            "sync-phase", Severity::warning, first.item,
            fmt::format("has one phase at install and another at upgrade, so it runs {}; {}",
                        unmet.event == Event::install
                            ? "before the ordinary objects (a guess from its name and its "
                              "image, that it needs none of them but its database)"
                            : "with the ordinary objects, and its failure does not hold them back",
                        kExactOrder)};
    }
  }

  /// What has become of a step that was late.
  [[nodiscard]] std::string repair(const Unmet& unmet) const {
    const Step& user = step(unmet.steps.front());
    const Step& needed = step(unmet.steps.back());
    const Requirement& requirement = *unmet.requirement;
    if (requirement.reason == Reason::binds) {
      return "it shares that wave";
    }
    if (requirement.source->rule == "wait-deadlock" && user.is_postponed) {
      return user.object().label() + " now comes no earlier than the task";
    }
    if (requirement.source->rule == "wait-deadlock") {
      return needed.phase == Phase::main ? "it now runs with the ordinary objects"
                                         : "it now runs in time";
    }
    if (requirement.gate == Gate::start && requirement.until == Until::ready) {
      return user.moved || needed.moved ? "it now comes after that"
                                        : "the tool no longer looks for it too early";
    }
    return fmt::format("{} now comes {}",
                       requirement.reason == Reason::calls ? needed.object().label() : "that",
                       needed.wave < user.wave ? "first" : "with it");
  }

  /// Why the solver could not bring the late step in time, as an ending for the message.
  [[nodiscard]] std::string obstacle(const Unmet& unmet) const {
    const Step& needed = step(unmet.steps.back());
    const auto& [blocker, why] = needed.obstacle;
    if (blocker == nullptr || (blocker == needed.item && why.empty())) {
      return "";
    }
    if (blocker == needed.item) {
      return fmt::format("; {} {}", unmet.requirement->source->subject() == blocker ? "it" : "that",
                         why);
    }
    return fmt::format("; {} needs {}, which {}", needed.object().label(), blocker->object.label(),
                       why.empty() ? "cannot come earlier" : why);
  }

  [[nodiscard]] const Step& step(StepId id) const { return *steps_[id]; }

 private:
  [[nodiscard]] std::string label(StepId id) const { return step(id).object().label(); }

  [[nodiscard]] std::string labels(std::span<const StepId> ids, std::string_view separator) const {
    std::vector<std::string> all;
    std::ranges::transform(ids, std::back_inserter(all), [&](StepId id) { return label(id); });
    return join(all, separator);
  }

  [[nodiscard]] Finding late(const Unmet& unmet) const {
    const Requirement& requirement = *unmet.requirement;
    if (requirement.reason == Reason::may_call) {
      return {
          "lost-order", Severity::warning, step(unmet.steps.front()).item,
          fmt::format("runs after {} under Helm, but here that comes later, so the task hangs if "
                      "it calls it",
                      label(unmet.steps.back()))};
    }
    const Dependency& source = *requirement.source;
    const bool is_mention =
        requirement.strength == Strength::doubt && source.rule == "late-service";
    return {.rule = source.rule,
            .severity = is_mention ? Severity::note : Severity::warning,
            .item = source.subject(),
            .message = lateness(unmet),
            .fix = requirement.reason == Reason::uses &&
                           step(unmet.steps.back()).object().may_hold_data()
                       ? kCreateBeforehand
                       : "",
            .is_mild = source.is_mild};
  }

  [[nodiscard]] std::string lateness(const Unmet& unmet) const {
    const Dependency& source = *unmet.requirement->source;
    const bool is_doubt = unmet.requirement->strength == Strength::doubt;
    const std::string user = label(unmet.steps.front());
    const std::string last = label(unmet.steps.back());
    const std::string chain = labels(std::span(unmet.steps).subspan(1), ", which needs ");
    const std::string named =
        source.needed.item == nullptr ? last : source.needed.item->object.label();
    const std::string& evidence = source.evidence;
    switch (source.reason) {
      case Reason::waits:
        return source.rule == "wait-deadlock"
                   ? fmt::format("must run before {} can start, since {}, {}", user, evidence,
                                 kRunsTooLate)
                   : fmt::format("waits for {}, which comes later: {}", chain, evidence);
      case Reason::prepares:
      case Reason::initialises:
        return fmt::format("{} (a guess from {}), {}",
                           is_doubt ? "may prepare what the workloads need"
                                    : "prepares what the workloads need to start",
                           evidence, kRunsTooLate);
      case Reason::calls:
        if (source.rule == "sync-phase") {
          return fmt::format(
              "runs before upgrades only, but the first sync runs it before {} exists: "
              "{} names it; {}",
              named, evidence, kExactOrder);
        }
        return is_doubt ? fmt::format(
                              "has the address of {} in {}; that comes later, and stays there, "
                              "since this looks like a mere mention",
                              named, evidence)
                        : fmt::format("calls {}, which comes later: {} names it", named, evidence);
      case Reason::provides:
        return is_doubt
                   ? fmt::format(
                         "needs {}, which the input lacks; {} may provide it (a guess from its "
                         "name), and comes later; if so, give that kind a row in `kinds`, or "
                         "add --needs {}",
                         evidence, last, shell_word(user + "=" + last))
                   : fmt::format(
                         "runs before upgrades only and needs {}, which the input lacks and {} "
                         "may create (a guess from its RBAC)",
                         evidence, last);
      case Reason::binds:
        return fmt::format(
            "may bind only once {} mounts it, but a tool that waits runs that only "
            "after it is bound",
            last);
      case Reason::answers:
        return fmt::format(
            "refuses objects of its own chart until {} is ready, which may need them", last);
      case Reason::admits:
      case Reason::defines:
        return source.rule == "early-webhook"
                   ? fmt::format("{} by {} until {} is ready",
                                 source.is_mild ? "is not changed" : "is refused", named, last)
                   : fmt::format(
                         "has a kind whose CRD is not in the input, and appears only through "
                         "{} ({})",
                         named, evidence);
      case Reason::needs:
        return fmt::format("needs {}, but the tool cannot be made to wait for that", chain);
      default:
        return step(unmet.steps.back()).object().is_namespace() && source.reason == Reason::uses
                   ? fmt::format(
                         "is in {}, which comes later; the install fails unless that exists "
                         "beforehand",
                         last)
                   : fmt::format("needs {}, which comes later", chain);
    }
  }

  [[nodiscard]] Finding circle(const Unmet& unmet) const {
    const Dependency& source = *unmet.requirement->source;
    const std::string first = label(unmet.steps.front());
    const Item& subject = *source.subject();
    return {
        source.rule, Severity::warning, &subject,
        fmt::format("is in a circle that no order can meet: {}, which waits for {}; if one of "
                    "these does not really wait, say so with --ignore {}",
                    labels(unmet.steps, ", which waits for ")
                        .replace(first.size(), unmet.steps.size() > 1 ? 7 : 0, ""),
                    first, shell_word(fmt::format("{}={}", subject.object.label(), source.rule)))};
  }

  [[nodiscard]] std::string race(const Unmet& unmet) const {
    const Step& first = step(unmet.steps.front());
    const bool is_at_once = std::ranges::all_of(unmet.steps, [&](StepId id) {
      return step(id).phase == first.phase && step(id).after.empty() &&
             (step(id).wave == first.wave || !deploys(plan_.event));
    });
    return fmt::format(
        "runs after {} under Helm{}, but here {}",
        labels(std::span(unmet.steps).first(unmet.steps.size() - 1), ", then "),
        unmet.event == Event::upgrade && plan_.event != unmet.event ? " at an upgrade" : "",
        is_at_once ? "they may run at the same time" : "that order is not kept");
  }

  const Plan& plan_;
  std::vector<const Step*> steps_;
};

void refuse_contradiction(const Unmet& unmet, const Wording& wording) {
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
    Finding finding = wording_.fault(unmet);
    if (unmet.fault == Unmet::Fault::late) {
      if (unmet.is_minor ||
          !is_news(unmet, finding, !wording_.step(unmet.steps.back()).object().is_setup())) {
        return;
      }
      finding.message += unmet.requirement->source == nullptr ? "" : wording_.obstacle(unmet);
    }
    if (finding.severity != Severity::note) {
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
        findings_.push_back({"task-order", Severity::warning, step.item,
                             fmt::format("has moved, and may call {}, as it can under Helm",
                                         some_of(callees.at(step.id), 3)),
                             "what it may call moves too"});
      }
      if (step.cause && step.cause->reason == Reason::helm_order &&
          !explained_.contains(step.item)) {
        findings_.push_back({"task-order", Severity::warning, step.item,
                             fmt::format("comes before {} under Helm, and that task has moved",
                                         step.cause->item->object.label()),
                             "it moves too"});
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
  Wording wording_;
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
