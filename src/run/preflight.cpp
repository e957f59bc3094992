#include "run/preflight.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"
#include "run/ownership.hpp"

namespace hookfilter {
namespace {

[[noreturn]] void refuse(const Object& object, std::string_view why) {
  throw Error(fmt::format("{}: {} {}", object.location.str(), object.label(), why));
}

/// What a delete spares. It is not touched, but it shows whose release this is.
std::vector<Step> spared_steps(const Plan& plan) {
  std::vector<Step> steps;
  for (const Omission& omission : plan.omitted) {
    const Object& object = omission.item->object;
    if (omission.cause == Omission::Cause::kept && can_be_owned(object) && !object.name.empty()) {
      steps.push_back(step_for(*omission.item, plan.event, Phase::main));
    }
  }
  return steps;
}

/// The namespace of the release that has the object of `step`, if that is not `ns`; else empty.
std::string_view other_owner(const Step& step, const Survey& survey, std::string_view ns) {
  const auto live = survey.live.find(step.item->identity);
  return live == survey.live.end() || !can_be_owned(step.object()) ? ""
                                                                   : other_owner(*live->second, ns);
}

void require_own(const Steps& steps, const Survey& survey, const std::string& ns) {
  std::map<std::string_view, std::set<std::string>> labels_by_owner;
  for (const Step* step : steps) {
    if (const std::string_view owner = other_owner(*step, survey, ns); !owner.empty()) {
      labels_by_owner[owner].insert(step->label());
    }
  }
  if (labels_by_owner.empty()) {
    return;
  }
  std::string message;
  for (const auto& [owner, labels] : labels_by_owner) {
    message += fmt::format("{} {} to a release in the namespace {}\n",
                           some_of(std::vector(labels.begin(), labels.end()), 4),
                           labels.size() == 1 ? "belongs" : "belong", owner);
  }
  throw Failure(fmt::format(
      "{}this run is for the namespace {}, so nothing was changed; if you meant that release, give "
      "-n {}; to go on all the same, give --take-ownership",
      message, ns, shell_word(labels_by_owner.begin()->first)));
}

void require_new(const Plan& plan, const Survey& survey, std::string_view ns) {
  for (const Step& step : plan.steps) {
    if (!step.item->hook && can_be_owned(step.object()) &&
        survey.live.contains(step.item->identity) && other_owner(step, survey, ns).empty()) {
      throw Failure(fmt::format(
          "{} already exists, and a half-done install looks like an upgrade, so nothing was "
          "changed; say which this is with -e install or -e upgrade",
          step.label()));
    }
  }
}

void settle_secrets(const Plan& plan, Survey& survey, SecretPolicy policy) {
  std::vector<std::string> conflicts;
  for (const Step& step : plan.steps) {
    const auto live = survey.live.find(step.item->identity);
    const bool is_updated = step.lifetime != Lifetime::create_once &&
                            (!step.item->hook || step.item->role == Role::durable);
    if (!step.object().is_secret() || !is_updated || live == survey.live.end()) {
      continue;
    }
    const NodePtr wanted = parse(step.object().text).root;
    const SecretData present = secret_data(*live->second);
    const std::vector<std::string> keys = differing_keys(secret_data(*wanted), present);
    if (!keys.empty()) {
      conflicts.push_back(fmt::format("{} ({})", step.label(), join(keys, ", ")));
    }
    for (const std::string& key : keys) {
      Changes& changes = survey.kept_values[step.item];
      changes.push_back({{"data", key}, present.at(key)});
      changes.push_back({{"stringData", key}, std::nullopt});
    }
  }
  if (!conflicts.empty() && policy == SecretPolicy::ask) {
    throw Failure(fmt::format(
        "the input would change {}, so nothing was changed; `helm template` generates new "
        "passwords at each render, so choose with --secrets keep or --secrets overwrite",
        join(conflicts, ", ")));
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

Survey survey(const Plan& plan, Session& session, const Permissions& permissions) {
  const std::vector<Step> spared = spared_steps(plan);
  Steps steps;
  for (const auto* list : {&plan.steps, &spared}) {
    for (const Step& step : *list) {
      if (can_be_owned(step.object()) || step.item->hook || step.in_hook_phase()) {
        steps.push_back(&step);
      }
    }
  }
  Survey survey;
  const std::vector<NodePtr> live = session.get(steps);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (live[i]) {
      survey.live[steps[i]->item->identity] = live[i];
    }
  }
  if (!permissions.takes_ownership) {
    require_own(steps, survey, permissions.ns);
  }
  if (!deploys(plan.event)) {
    return survey;
  }
  if (permissions.must_be_new) {
    require_new(plan, survey, permissions.ns);
  }
  if (permissions.secrets != SecretPolicy::overwrite) {
    settle_secrets(plan, survey, permissions.secrets);
  }
  std::ranges::copy_if(steps, std::back_inserter(survey.taken_over), [&](const Step* step) {
    return !other_owner(*step, survey, permissions.ns).empty();
  });
  return survey;
}

}  // namespace hookfilter
