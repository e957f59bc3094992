// Rules about what the input says, whatever consumes it.

#include <fmt/format.h>

#include <utility>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "rules/checks.hpp"

namespace hookfilter::checks {
namespace {

template <class Visit>
void for_each_hook(const Plan& plan, Visit visit) {
  for (const Step& step : plan.steps) {
    if (step.item->hook) {
      visit(*step.item, *step.item->hook);
    }
  }
}

/// Helm's own duplicates: a target that runs Helm's hooks gets the input unmerged.
std::vector<Merge> ordinary_twins(const Plan& plan) {
  std::vector<Merge> twins;
  std::vector<const Item*> previous(plan.inventory->identities());
  for (const Step& step : plan.steps) {
    if (step.item->hook) {
      continue;
    }
    if (const Item* earlier = std::exchange(previous[step.item->identity], step.item)) {
      twins.push_back({step.item, earlier});
    }
  }
  return twins;
}

/// What to do about an unknown item of a comma list. A template's condition can leave one empty.
std::string correction_of(std::string_view item, std::span<const std::string> names) {
  return item.empty()
             ? "Look in the chart for a stray comma, or a missing value."
             : fmt::format(R"(Correct it in the chart: did you mean "{}"?)", nearest(item, names));
}

}  // namespace

void unknown_event(const Plan& plan, Outcome& outcome) {
  for (const Item& item : plan.inventory->items) {
    if (!item.hook) {
      continue;
    }
    for (const std::string& event : item.hook->unknown_events) {
      outcome.report(
          item, {.message = fmt::format(R"(lists the unknown event "{}")", event),
                 .evidence = {item.hook->bundles.empty() ? "So it never runs."
                                                         : "It runs only at its other events."},
                 .fixes = {correction_of(event, event_names(item.hook->dialect))}});
    }
  }
}

void bad_weight(const Plan& plan, Outcome& outcome) {
  for_each_hook(plan, [&](const Item& item, const Hook& hook) {
    if (hook.bad_weight) {
      outcome.report(item,
                     {.message = "may run out of order",
                      .evidence = {fmt::format(R"(Its weight "{}" is no integer, and counts as 0.)",
                                               *hook.bad_weight)}});
    }
  });
}

void bad_policy(const Plan& plan, Outcome& outcome) {
  // A target that prunes by its own rules, and deletes no hook, has no use for a policy.
  const bool is_unused = !plan.target.cleans_up && plan.target.upkeep > Upkeep::prunes;
  for_each_hook(plan, [&](const Item& item, const Hook& hook) {
    for (const std::string& policy : hook.unknown_policies) {
      outcome.report(item,
                     {.severity = is_unused ? Severity::note : Severity::warning,
                      .message = fmt::format(R"(has the unknown delete policy "{}")", policy),
                      .evidence = {"That deletes nothing, and turns off the default policy."},
                      .fixes = {correction_of(policy, policy_names(hook.dialect)),
                                fixes::flag("If the hook may stay", "--ignore", "bad-policy")}});
    }
  });
}

void duplicate_object(const Plan& plan, Outcome& outcome) {
  for (const auto& [kept, dropped] :
       plan.target.picks_hooks() ? ordinary_twins(plan) : plan.merges) {
    const std::size_t line = dropped->object.location.line;
    if (kept != dropped && content_of(kept->object) != content_of(dropped->object)) {
      outcome.report(
          *kept, {.message = "is in the input twice",
                  .evidence = {fmt::format(
                      "It differs from its duplicate at line {}, whose version is lost.", line)}});
    } else if (dropped->is_task()) {
      outcome.report(*kept,
                     {.message = "loses its second run",
                      .evidence = {"It runs twice under Helm, but one stream holds it once."}});
    } else if (!kept->hook && !dropped->hook) {
      outcome.report(*kept,
                     {.message = "is in the input twice",
                      .evidence = {fmt::format(
                          "It is a duplicate of line {}, which Helm 3 refuses to install.", line)},
                      .fixes = {"Remove one of the two from the chart."}});
    }
  }
}

void repeated_key(const Plan& plan, Outcome& outcome) {
  for (const Step& step : plan.steps) {
    if (const std::string& key = step.object().repeated_key; !key.empty()) {
      outcome.change(edits::Ask{step.id, &Step::drops_repeated_keys});
      outcome.report(*step.item,
                     {.message = fmt::format("repeats the key `{}`", key),
                      .evidence = {"kubectl takes the last value, but kustomize and Flux fail."},
                      .repair = "only the last is written",
                      .is_mild = true});
    }
  }
}

void delete_hook(const Plan& plan, Outcome& outcome) {
  for (const Item& item : plan.inventory->items) {
    if (item.hook && item.hook->lists(Event::remove) && !item.hook->lists(Event::install)) {
      outcome.report(item, {.severity = Severity::note,
                            .message = fmt::format("would {} at install without the filter",
                                                   item.is_task() ? "run" : "be created"),
                            .evidence = {fmt::format("It is a {} hook.", item.hook->events_text)}});
    }
  }
}

}  // namespace hookfilter::checks
