#include "run/preflight.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "run/adjust.hpp"
#include "run/stored_state.hpp"

namespace hookfilter {
namespace {

[[noreturn]] void refuse(const Object& object, std::string_view why) {
  throw Error(fmt::format("{}: {} {}", object.location.str(), object.label(), why));
}

/// Without a record: what a delete spares, which shows whose release this is. With one: the hooks
/// of other events, which may have to be adopted.
std::vector<Step> bystanders_of(const Plan& plan, const Owner& owner) {
  std::vector<Step> steps;
  for (const auto& [item, reason, cause] : plan.omitted) {
    const bool matters = owner.has_record()
                             ? deploys(plan.event) && cause == Omission::Cause::not_taken
                             : cause == Omission::Cause::kept;
    if (matters && can_be_owned(item->object) && !item->object.name.empty()) {
      steps.push_back(step_for(*item, plan.event, Phase::main));
    }
  }
  return steps;
}

void read_live(const Plan& plan, Session& session, Survey& survey) {
  Steps steps;
  for (const auto* list : {&plan.steps, &std::as_const(survey.bystanders)}) {
    for (const Step& step : *list) {
      steps.push_back(&step);
    }
  }
  const std::vector<NodePtr> live = session.cluster().get(steps);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (live[i]) {
      survey.live[steps[i]->item->identity] = live[i];
    }
  }
}

void adjust(const Plan& plan, const Owner& owner, Survey& survey) {
  for (const Step& step : plan.steps) {
    const bool is_applied = deploys(plan.event) || step.phase != Phase::main;
    if (!is_applied || survey.adjustments.contains(step.item)) {
      continue;
    }
    Adjustment adjustment = adjust_for_server(step.object());
    if (owner.has_record() && step.object().is_secret()) {
      adjustment.changes = as_data(*parse(step.object().text).root);
    }
    survey.adjustments[step.item] = std::move(adjustment.changes);
    for (const std::string& warning : adjustment.warnings) {
      survey.warnings.push_back(fmt::format("{} {}", step.label(), warning));
    }
  }
}

void require_new(const Plan& plan, Survey& survey) {
  for (const Step& step : plan.steps) {
    if (!step.item->hook && can_be_owned(step.object()) && survey.find(step) != nullptr &&
        !holds(survey.taken_over, &step)) {
      survey.refusals.push_back(
          fmt::format("{} already exists, and a half-done install looks like an upgrade; say which "
                      "this is with -e install or -e upgrade",
                      step.label()));
      return;
    }
  }
}

/// Without a record, a run that stays in its namespace finds out at its first write.
bool has_to_look_for_namespace(const Plan& plan, const Intent& intent) {
  const std::string& ns = intent.claim.owner.ns;
  const auto is_inside = [&](const Step& step) {
    return step.item->is_namespaced && (step.object().ns.empty() || step.object().ns == ns);
  };
  return intent.claim.owner.has_record() || intent.creates_namespace ||
         (namespace_step(plan, ns) == nullptr && std::ranges::any_of(plan.steps, is_inside) &&
          !std::ranges::all_of(plan.steps, is_inside));
}

void require_namespace(const Plan& plan, Session& session, const Intent& intent, Survey& survey) {
  const std::string& ns = intent.claim.owner.ns;
  survey.lacks_namespace =
      has_to_look_for_namespace(plan, intent) && session.cluster().lacks_namespace();
  if (survey.lacks_namespace && !intent.creates_namespace && namespace_step(plan, ns) == nullptr) {
    (session.is_dry_run() ? survey.warnings : survey.refusals)
        .push_back(
            fmt::format("the namespace {} does not exist; --create-namespace creates it", ns));
  }
}

}  // namespace

void refuse_filtered(std::span<const Object> objects) {
  for (const Object& object : objects) {
    if (object.annotation(keys::kHook) || object.annotation(keys::kWave)) {
      refuse(object,
             "has already been filtered, so its delete policies and the delete hooks are gone; "
             "pipe `helm template` straight into this command");
    }
  }
}

void validate_names(const Plan& plan) {
  constexpr std::size_t kLongestJobName = 63;
  for (const Step& step : plan.steps) {
    if (contains(step.name(), "/") || contains(step.name(), "%") || step.name() == "." ||
        step.name() == "..") {
      refuse(step.object(), "has a name that Kubernetes allows for no kind");
    }
    if (step.object().is_job() && step.name().size() > kLongestJobName) {
      refuse(step.object(), "has a name of more than the 63 characters that a Job may have");
    }
    if (step.object().name.empty() && step.new_name.empty()) {
      refuse(step.object(), "has no name, and the rule generate-name is disabled");
    }
  }
}

Survey survey(const Plan& plan, Session& session, const Intent& intent) {
  const Owner& owner = intent.claim.owner;
  Survey survey{.owns_leftovers = owner.has_record(), .bystanders = bystanders_of(plan, owner)};
  adjust(plan, owner, survey);
  read_live(plan, session, survey);
  settle_ownership(plan, intent.claim, survey);
  if (!deploys(plan.event)) {
    return survey;
  }
  if (intent.must_be_new && survey.refusals.empty()) {
    require_new(plan, survey);
  }
  refuse_vanishing_objects(plan, survey);
  refuse_changed_roles(plan, survey);
  guard_secret_values(plan, intent.secrets, survey);
  guard_filled_values(plan, survey);
  if (!intent.allows_crd_loss) {
    guard_schemas(plan, survey);
  }
  require_namespace(plan, session, intent, survey);
  return survey;
}

void require_consent(const Survey& survey, std::string_view consequence) {
  if (!survey.refusals.empty()) {
    throw Failure(fmt::format("{}\n{}", join(survey.refusals, "\n"), consequence));
  }
}

const Step* namespace_step(const Plan& plan, std::string_view ns) {
  const auto found = std::ranges::find_if(plan.steps, [&](const Step& step) {
    return step.object().is_namespace() && step.name() == ns;
  });
  return found == plan.steps.end() ? nullptr : &*found;
}

}  // namespace hookfilter
