#include "run/stored_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.hpp"
#include "cluster/status.hpp"
#include "generated/secret_guard.hpp"
#include "manifest/parse.hpp"
#include "run/crd_loss.hpp"
#include "run/managed_fields.hpp"
#include "run/ownership.hpp"
#include "run/readiness.hpp"

namespace hookfilter {
namespace {

/// One step for each object that the run may write.
Steps steps_to_write(const Plan& plan) {
  Steps steps;
  std::unordered_set<const Item*> seen;
  for (const Step& step : plan.steps) {
    if (seen.insert(step.item).second) {
      steps.push_back(&step);
    }
  }
  return steps;
}

/// Those that exist, and that the run updates in place.
Steps steps_to_update(const Plan& plan, const Survey& survey) {
  Steps steps = steps_to_write(plan);
  std::erase_if(steps, [&](const Step* step) {
    return survey.find(*step) == nullptr || !step->is_lasting() ||
           step->lifetime == Lifetime::create_once;
  });
  return steps;
}

/// A takeover makes Helm's fields ours.
OurManagers our_managers(const Step& step, const Survey& survey) {
  OurManagers ours = helm_managers(*survey.find(step));
  if (!ours.empty() && !holds(survey.taken_over, &step)) {
    ours.clear();
  }
  ours.emplace(kOurManager);
  return ours;
}

/// The earlier adjustments of a Secret move its keys, which `changes` expect. Those of any other
/// object remove items of lists, which `changes` count.
void add_adjustments(const Item& item, const Changes& changes, Survey& survey) {
  Changes& all = survey.adjustments[&item];
  all.insert(item.object.is_secret() ? all.end() : all.begin(), changes.begin(), changes.end());
}

}  // namespace

bool is_updated_secret(const Step& step) {
  return step.object().is_secret() && step.lifetime != Lifetime::create_once &&
         (!step.item->hook || step.item->role == Role::durable);
}

void guard_secret_values(const Plan& plan, const SecretChoices& choices, Survey& survey) {
  std::vector<Replacement> replacements;
  for (const Step* step : steps_to_write(plan)) {
    Replacement replacement{.item = step->item, .is_guarded = is_updated_secret(*step)};
    if (survey.find(*step) != nullptr) {
      replacement.stored = survey.live.at(step->item->identity);
    }
    if (replacement.stored && replacement.is_guarded) {
      replacement.foreign_keys = foreign_keys(*replacement.stored, our_managers(*step, survey));
    }
    replacements.push_back(std::move(replacement));
  }
  SecretRuling ruling = guard_secrets(*plan.inventory, replacements, choices);
  for (const auto& [item, changes] : ruling.changes) {
    add_adjustments(*item, changes, survey);
  }
  std::ranges::move(ruling.refusals, std::back_inserter(survey.refusals));
  std::ranges::move(ruling.warnings, std::back_inserter(survey.warnings));
}

void guard_filled_values(const Plan& plan, Survey& survey) {
  for (const Step* step : steps_to_update(plan, survey)) {
    NodePtr wanted = parse(step->object().text).root;
    if (step->object().is_secret()) {
      wanted = changed(wanted, survey.adjustments[step->item]);
    }
    add_adjustments(*step->item,
                    yield_filled_values(wanted, *survey.find(*step), our_managers(*step, survey)),
                    survey);
  }
}

void guard_schemas(const Plan& plan, Survey& survey) {
  std::vector<std::string> lines;
  for (const Step* step : steps_to_update(plan, survey)) {
    // A server that has the CRD refuses the older form, whose schema stands elsewhere.
    if (!step->object().is_crd() || !step->object().api_version.ends_with("/v1")) {
      continue;
    }
    const std::vector<std::string> losses =
        crd_losses(*survey.find(*step), *parse(step->object().text).root);
    if (!losses.empty()) {
      lines.push_back(fmt::format("{} would lose {}", step->label(), some_of(losses, 6)));
    }
  }
  if (!lines.empty()) {
    lines.emplace_back(
        "its resources would lose that too; the render may be of an older chart; if the loss is "
        "meant, add --allow-crd-loss, or leave the CRD as it is with --move "
        "'CustomResourceDefinition/NAME=drop'");
    survey.refusals.push_back(join(lines, "\n"));
  }
}

void refuse_changed_roles(const Plan& plan, Survey& survey) {
  const auto role_of = [](const Node& binding) {
    return fmt::format("{}/{}", binding["roleRef"]["kind"].text, binding["roleRef"]["name"].text);
  };
  for (const Step* step : steps_to_update(plan, survey)) {
    if (!step->object().is_binding() || step->item->hook) {
      continue;
    }
    const Node& live = *survey.find(*step);
    const std::string_view ns = live["metadata"]["namespace"].string();
    if (const std::string wanted = role_of(*parse(step->object().text).root);
        wanted != role_of(live)) {
      survey.refusals.push_back(fmt::format(
          "{} cannot change its roleRef from {} to {}; first run: kubectl delete {} {}{}",
          step->label(), role_of(live), wanted, lower(step->object().kind),
          shell_word(step->name()), ns.empty() ? "" : " -n " + shell_word(ns)));
    }
  }
}

void refuse_vanishing_objects(const Plan& plan, Survey& survey) {
  std::vector<std::string> labels;
  for (const Step* step : steps_to_write(plan)) {
    const Node* live = survey.find(*step);
    if (live != nullptr && step->is_lasting() && is_being_deleted(*live)) {
      labels.push_back(fmt::format("{} ({})", step->label(), absence(*step, live).reason));
    }
  }
  if (!labels.empty()) {
    survey.refusals.push_back(
        fmt::format("{} {} being deleted, and would vanish after the update; run this again once "
                    "that is over",
                    some_of(labels, 6), labels.size() == 1 ? "is" : "are"));
  }
}

}  // namespace hookfilter
