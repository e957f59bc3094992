#include "rules/order_wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "rules/fixes.hpp"

namespace hookfilter {
namespace {

constexpr auto kRunsTooLate =
    "Argo CD, Flux, kapp and `helm --wait` run it only once the workloads are ready.";
constexpr auto kFirstSync = "It is for upgrades only, but the first sync runs it too.";
constexpr auto kWaitsForever = "would wait forever";

/// "Kind/name (its place)".
std::string placed(const Object& object) {
  return fmt::format("{} ({})", object.label(), object.location.brief());
}

Finding misplaced(const Unmet& unmet, const Item& task) {
  Finding finding{.evidence = {fmt::format("It is a {} hook, and a sync has one place for it.",
                                           task.as_hook().events_text)},
                  .rule = "sync-phase",
                  .item = &task};
  if (unmet.event == Event::install) {
    finding.message = "would not stop an upgrade if it fails";
    finding.evidence.emplace_back("It seems to need nothing but its database, a guess from names.");
    finding.repair = "it runs before the ordinary objects";
    finding.fixes = {fixes::flag("If it needs more of them", "--move", "main")};
    finding.is_guess = true;
  } else {
    finding.message = "does not stop an upgrade if it fails";
    finding.evidence.emplace_back("So it runs beside the ordinary objects, and not before them.");
    finding.fixes = {fixes::flag("If the new Pods may start before it ends", "--move", "main"),
                     "If not, deploy with Helm or `hookfilter apply`, which keep both places."};
  }
  return finding;
}

Finding late_call(const Dependency& source, const std::string& service, bool is_doubt) {
  const std::string call =
      fmt::format("It calls {}, which comes later: {} names it.", service, source.evidence);
  if (source.rule == "sync-phase") {
    return {.message = "would fail at the first sync", .evidence = {call}};
  }
  if (is_doubt) {
    return {.severity = Severity::note,
            .message = fmt::format("has the address of {}, which comes later", service),
            .evidence = {
                fmt::format("That is in {}, and looks like a mere mention.", source.evidence)}};
  }
  return {.message = "would start before what it calls", .evidence = {call}};
}

Finding guessed_deadlock(const Dependency& source, bool is_doubt) {
  return {.severity = source.is_mild ? Severity::note : Severity::warning,
          .message = is_doubt ? "may deadlock with the workloads"
                              : "would probably deadlock with the workloads",
          .evidence = {fmt::format("It seems to prepare what they need to start, a guess from {}.",
                                   source.evidence),
                       kRunsTooLate}};
}

/// A task that needs the workloads has to stay behind, or it would take them ahead of this one.
std::string move_to_main(const Dependency& guess) {
  constexpr std::string_view kCondition = "If they cannot start without it";
  if (guess.objectors.empty()) {
    return fixes::flag(kCondition, "--move", "main");
  }
  std::string fix = fixes::flag(fmt::format("{}, and it may overtake {}", kCondition,
                                            guess.objectors.front()->object.label()),
                                "--move", "main");
  for (const Item* task : guess.objectors) {
    fix += " " + fixes::option_for("--move", task->object, "post");
  }
  return fix + " " + fixes::option_for("--ignore", guess.subject()->object, "lost-order");
}

}  // namespace

std::vector<std::string> OrderWording::labels(std::span<const StepId> ids) const {
  std::vector<std::string> all;
  std::ranges::transform(ids, std::back_inserter(all), [&](StepId id) { return label(id); });
  return all;
}

Finding OrderWording::fault(const Unmet& unmet) const {
  const Step& first = step(unmet.steps.front());
  switch (unmet.fault) {
    case Unmet::Fault::late:
      return late(unmet);
    case Unmet::Fault::circle:
      return circle(unmet);
    case Unmet::Fault::masked:
      return {.severity = Severity::note,
              .message = "may fail unnoticed",
              .evidence = {fmt::format("It shares a wave with {}, which then goes on waiting.",
                                       first.object().label())},
              .rule = "wait-deadlock",
              .item = step(unmet.steps.back()).item};
    case Unmet::Fault::race:
      return race(unmet);
    case Unmet::Fault::overtaken:
      return overtaken(unmet);
    default:
      return misplaced(unmet, *first.item);
  }
}

Finding OrderWording::open_fault(const Unmet& unmet) const {
  Finding finding = fault(unmet);
  if (unmet.fault != Unmet::Fault::late || unmet.requirement->source == nullptr) {
    return finding;
  }
  const Step& needed = step(unmet.steps.back());
  if (const auto& [blocker, why] = needed.obstacle; blocker == needed.item && !why.empty()) {
    finding.evidence.push_back(fmt::format("{} {}.", blocker->object.label(), why));
  } else if (blocker != nullptr && blocker != needed.item) {
    finding.evidence.push_back(fmt::format("{} needs {}, which {}.", needed.object().label(),
                                           blocker->object.label(),
                                           why.empty() ? "cannot come earlier" : why));
  }
  if (std::vector<std::string> ways = ways_out(unmet); !ways.empty()) {
    finding.fixes = std::move(ways);
  }
  return finding;
}

std::vector<std::string> OrderWording::ways_out(const Unmet& unmet) const {
  const Requirement& requirement = *unmet.requirement;
  const Dependency& source = *requirement.source;
  const Object& needed = step(unmet.steps.back()).object();
  const bool is_doubt = requirement.strength == Strength::doubt;
  const auto ignore = [&](std::string_view condition) {
    return fixes::flag(condition, "--ignore", source.rule);
  };
  switch (requirement.reason) {
    case Reason::prepares:
    case Reason::initialises:
      return {move_to_main(source), ignore("If they can")};
    case Reason::provides:
      return {is_doubt ? fixes::flag("If it does", "--needs", needed.label())
                       : "Make it a post-upgrade hook in the chart.",
              ignore("If it does not")};
    case Reason::uses:
      if (needed.is_namespace()) {
        // The finding names only the first of its objects, so to ignore it would name the next.
        return {fixes::create_beforehand(needed)};
      }
      return {needed.may_hold_data()
                  ? fixes::create_beforehand(needed)
                  : fmt::format("In the chart, give it a copy of {} as an earlier hook.",
                                needed.label()),
              ignore(fmt::format("If {} exists by then", needed.label()))};
    default:
      return {};
  }
}

std::string OrderWording::repair(const Unmet& unmet) const {
  const Step& user = step(unmet.steps.front());
  const Step& needed = step(unmet.steps.back());
  const Requirement& requirement = *unmet.requirement;
  if (requirement.reason == Reason::binds) {
    return "it shares the wave of that task";
  }
  if (requirement.source->rule == "wait-deadlock" && user.is_postponed) {
    return user.object().label() + " now comes no earlier than the task";
  }
  if (requirement.source->rule == "wait-deadlock") {
    return needed.phase == Phase::main ? "it now runs with the ordinary objects"
                                       : "it now runs in time";
  }
  if (requirement.gate == Gate::start && requirement.until == Until::ready) {
    return user.moved || needed.moved ? "it now comes after " + needed.object().label()
                                      : "the target no longer looks for it too early";
  }
  return fmt::format("{} now comes {}", needed.object().label(),
                     needed.wave < user.wave ? "first" : "with it");
}

Finding OrderWording::late(const Unmet& unmet) const {
  const Requirement& requirement = *unmet.requirement;
  if (requirement.reason == Reason::may_call) {
    return {.message = "runs before " + label(unmet.steps.back()),
            .evidence = {"Helm runs it after that, and it hangs here if it calls that."},
            .fixes = {fixes::flag("If it does not", "--ignore", "lost-order")},
            .rule = "lost-order",
            .item = step(unmet.steps.front()).item};
  }
  const Dependency& source = *requirement.source;
  Finding finding = lateness(unmet);
  finding.is_mild = source.is_mild;
  // A call is weak evidence of a need, but the manifests do show it.
  finding.is_guess = requirement.strength <= Strength::guess && source.reason != Reason::calls;
  finding.rule = source.rule;
  finding.item = source.subject();
  const Step& user = step(unmet.steps.front());
  if (plan_.event == Event::sync && user.item->is_task() && user.item == finding.item &&
      user.item->as_hook().lists({Event::upgrade, Phase::pre}) &&
      !user.item->as_hook().lists(Event::install)) {
    finding.evidence.insert(finding.evidence.begin(), kFirstSync);
    finding.fixes = {"In the chart, make it a post-upgrade hook, if it need not run so early."};
  }
  return finding;
}

Finding OrderWording::lateness(const Unmet& unmet) const {
  const Dependency& source = *unmet.requirement->source;
  const bool is_doubt = unmet.requirement->strength == Strength::doubt;
  const Object& needed = step(unmet.steps.back()).object();
  const std::string user = label(unmet.steps.front());
  const std::string last = needed.label();
  const std::string named =
      source.needed.item == nullptr ? last : source.needed.item->object.label();
  std::vector<std::string> links = labels(std::span(unmet.steps).subspan(1));
  links.back() = placed(needed);
  const std::string chain = join(links, ", which needs ");
  const std::string& evidence = source.evidence;
  const auto say = [](std::string_view message, auto... sentences) {
    return Finding{.message = std::string(message), .evidence = {std::move(sentences)...}};
  };
  switch (source.reason) {
    case Reason::waits:
      return source.rule == "wait-deadlock"
                 ? say("would deadlock with " + user,
                       fmt::format("That waits for it: {}.", evidence), kRunsTooLate)
                 : say(kWaitsForever,
                       fmt::format("It waits for {}, which comes later: {}.", chain, evidence));
    case Reason::prepares:
    case Reason::initialises:
      return guessed_deadlock(source, is_doubt);
    case Reason::calls:
      return late_call(source, named, is_doubt);
    case Reason::provides:
      return say(is_doubt ? "may wait forever" : "may fail at the first sync",
                 fmt::format("It needs {}, which the input lacks.", evidence),
                 fmt::format("{} comes later and may create that, a guess from its {}.", chain,
                             is_doubt ? "name" : "RBAC"));
    case Reason::binds:
      return say("may never be bound", fmt::format("It may bind only once {} mounts it.", chain),
                 "A target that waits runs that only after the claim is bound.");
    case Reason::answers:
      return say("would refuse objects of its own chart",
                 fmt::format("It does so until {} is ready, which may need them.", chain));
    case Reason::admits:
    case Reason::defines:
      return source.rule == "early-webhook"
                 ? say(fmt::format("would {} {}", source.is_mild ? "slip past" : "be refused by",
                                   named),
                       fmt::format("That does not work until {} is ready.", placed(needed)))
                 : say("would come before its CRD",
                       fmt::format("That is not in the input, and appears only after {}: {}.",
                                   named, evidence));
    case Reason::needs:
      return say("cannot wait for what it needs",
                 fmt::format("It needs {}, which the target cannot put first.", chain));
    default:
      return needed.is_namespace() && source.reason == Reason::uses
                 ? say("would fail the install",
                       fmt::format("It is in {}, which comes later.", placed(needed)))
                 : say(kWaitsForever, fmt::format("It needs {}, which comes later.", chain));
  }
}

Finding OrderWording::circle(const Unmet& unmet) const {
  const Dependency& source = *unmet.requirement->source;
  std::vector<std::string> others = labels(std::span(unmet.steps).subspan(1));
  others.push_back(label(unmet.steps.front()));
  return {.message = "is in a circle that no order can meet",
          .evidence = {fmt::format("{} waits for {}.", others.back(),
                                   join(others, ", which waits for "))},
          .fixes = {fixes::flag("If the first of these is no real wait", "--ignore", source.rule)},
          .rule = source.rule,
          .item = source.subject()};
}

Finding OrderWording::race(const Unmet& unmet) const {
  const Step& first = step(unmet.steps.front());
  const bool is_at_once = std::ranges::all_of(unmet.steps, [&](StepId id) {
    return step(id).phase == first.phase && step(id).after.empty() &&
           (step(id).wave == first.wave || !deploys(plan_.event));
  });
  const auto earlier = labels(std::span(unmet.steps).first(unmet.steps.size() - 1));
  const bool is_of_other_event = unmet.event != plan_.event || !deploys(unmet.event);
  return {.severity = unmet.is_minor ? Severity::note : Severity::warning,
          .message = fmt::format("may run {} {}", is_at_once ? "at the same time as" : "before",
                                 some_of(earlier, 2)),
          .evidence = {fmt::format(
              "Helm runs {}{}.", join(labels(unmet.steps), ", then "),
              is_of_other_event ? fmt::format(", at each {}", name_of(unmet.event)) : "")},
          .rule = "lost-order",
          .item = step(unmet.steps.back()).item};
}

Finding OrderWording::overtaken(const Unmet& unmet) const {
  return {
      .severity = unmet.is_minor ? Severity::note : Severity::warning,
      .message = fmt::format("runs only after {} has been updated", label(unmet.steps.back())),
      .evidence = {kFirstSync, fmt::format("So it has to follow {}, at every later sync as well.",
                                           placed(step(unmet.steps.back()).object()))},
      .fixes = {fixes::flag("If it does not need the old version", "--move", "pre"),
                "If it does, add --event install for the first sync, and --event upgrade later."},
      .rule = "sync-phase",
      .item = step(unmet.steps.front()).item};
}

}  // namespace hookfilter
