#include "run/preflight.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

[[noreturn]] void refuse(const Object& object, std::string_view why) {
  throw Error(fmt::format("{}: {} {}", object.location.str(), object.label(), why));
}

bool marks_release(const Step& step) { return !step.item->hook && !step.object().is_setup(); }

void require_new(const Plan& plan, const Survey& survey) {
  for (const Step& step : plan.steps) {
    if (marks_release(step) && survey.live.contains(step.item->identity)) {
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
    const bool is_updated =
        !step.create_once && (!step.item->hook || step.item->role == Role::durable);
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

Survey survey(const Plan& plan, Session& session, bool must_be_new, SecretPolicy secrets) {
  const bool is_deployed = deploys(plan.event);
  Steps steps;
  for (const Step& step : plan.steps) {
    if (step.item->hook || step.in_hook_phase() || (is_deployed && step.object().is_secret()) ||
        (must_be_new && marks_release(step))) {
      steps.push_back(&step);
    }
  }
  Survey survey;
  const std::vector<NodePtr> live = session.get(steps);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (live[i]) {
      survey.live[steps[i]->item->identity] = live[i];
    }
  }
  if (must_be_new) {
    require_new(plan, survey);
  }
  if (is_deployed && secrets != SecretPolicy::overwrite) {
    settle_secrets(plan, survey, secrets);
  }
  return survey;
}

}  // namespace hookfilter
