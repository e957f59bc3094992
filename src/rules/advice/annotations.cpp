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

/// What to ask about an unknown item of a comma list. A template's condition can leave one empty.
std::string question_for(std::string_view item, std::span<const std::string> names) {
  return item.empty() ? "is there a stray comma, or a missing value?"
                      : fmt::format(R"(did you mean "{}"?)", nearest(item, names));
}

}  // namespace

void unknown_event(const Plan& plan, Outcome& outcome) {
  for (const Item& item : plan.inventory->items) {
    if (!item.hook) {
      continue;
    }
    for (const std::string& event : item.hook->unknown_events) {
      outcome.warn(item, fmt::format(R"(lists the unknown event "{}"{}; {})", event,
                                     item.hook->bundles.empty() ? ", so it never runs" : "",
                                     question_for(event, event_names(item.hook->dialect))));
    }
  }
}

void bad_weight(const Plan& plan, Outcome& outcome) {
  for_each_hook(plan, [&](const Item& item, const Hook& hook) {
    if (hook.bad_weight) {
      outcome.warn(item, fmt::format(R"(has the weight "{}", which is no integer and counts as 0)",
                                     *hook.bad_weight));
    }
  });
}

void bad_policy(const Plan& plan, Outcome& outcome) {
  for_each_hook(plan, [&](const Item& item, const Hook& hook) {
    for (const std::string& policy : hook.unknown_policies) {
      outcome.warn(item,
                   fmt::format(R"(has the unknown delete policy "{}", which deletes nothing; {})",
                               policy, question_for(policy, policy_names(hook.dialect))));
    }
  });
}

void duplicate_object(const Plan& plan, Outcome& outcome) {
  for (const auto& [kept, dropped] :
       plan.target.picks_hooks() ? ordinary_twins(plan) : plan.merges) {
    const std::size_t line = dropped->object.location.line;
    if (kept != dropped && content_of(kept->object) != content_of(dropped->object)) {
      outcome.warn(
          *kept, fmt::format("differs from its duplicate at line {}, whose version is lost", line));
    } else if (dropped->is_task()) {
      outcome.warn(
          *kept, "runs twice under Helm, but one stream holds it once, so it loses its second run");
    } else if (!kept->hook && !dropped->hook) {
      outcome.warn(*kept,
                   fmt::format("is a duplicate of line {}, which Helm 3 refuses to install", line));
    }
  }
}

void delete_hook(const Plan& plan, Outcome& outcome) {
  for (const Item& item : plan.inventory->items) {
    if (item.hook && item.hook->lists(Event::remove) && !item.hook->lists(Event::install)) {
      outcome.note(
          item,
          fmt::format(
              "is a {} hook, which would {} at install if this render were applied unfiltered",
              item.hook->events_text, item.is_task() ? "run" : "be created"));
    }
  }
}

}  // namespace hookfilter::checks
