#include "run/secrets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

using Exception = SecretChoices::Exception;
using Exceptions = std::map<const Item*, std::vector<const Exception*>>;

SecretData wanted_data(const Item& secret) { return secret_data(*parse(secret.object.text).root); }

Exceptions match(const Inventory& inventory, const SecretChoices& choices, Survey& survey) {
  Exceptions found;
  for (const Exception& exception : choices.exceptions) {
    bool is_used = false;
    for (const Pattern::Match& match : exception.secrets.matches(inventory)) {
      if (match.item->object.is_secret() &&
          (exception.key.empty() || wanted_data(*match.item).contains(exception.key))) {
        found[match.item].push_back(&exception);
        is_used = true;
      }
    }
    if (!is_used) {
      survey.warnings.push_back(fmt::format("--secrets {}{}{} matches nothing",
                                            exception.secrets.text(),
                                            exception.key.empty() ? "" : "/", exception.key));
    }
  }
  return found;
}

SecretPolicy policy_for(const std::string& key, std::span<const Exception* const> exceptions,
                        SecretPolicy policy) {
  for (const Exception* exception : exceptions) {
    policy = exception->key.empty() || exception->key == key ? exception->policy : policy;
  }
  return policy;
}

/// Keys of several Secrets, to be listed.
struct KeyList {
  std::vector<std::string> secrets;
  std::string example;

  void add(const Step& secret, const std::vector<std::string>& keys) {
    if (!keys.empty()) {
      secrets.push_back(fmt::format("{} ({})", secret.label(), join(keys, ", ")));
      example = shell_word(fmt::format("{}/{}=overwrite", secret.label(), keys.front()));
    }
  }
};

}  // namespace

void SecretChoices::add(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const bool is_usual = equals == std::string_view::npos;
  const std::string_view choice = is_usual ? text : text.substr(equals + 1);
  std::string_view subject = is_usual ? "" : text.substr(0, equals);
  const auto slashes = std::ranges::count(subject, '/');
  if ((choice != "keep" && choice != "overwrite") ||
      (!is_usual && (slashes == 0 || subject.ends_with('/')))) {
    throw Error(fmt::format(
        "'{}' is not keep or overwrite, alone or after Secret/NAME= or Secret/NAME/KEY=", text));
  }
  const SecretPolicy policy = choice == "keep" ? SecretPolicy::keep : SecretPolicy::overwrite;
  if (is_usual) {
    usual = policy;
  } else if (slashes == 1) {
    exceptions.push_back({Pattern(subject), "", policy});
  } else {
    const std::size_t slash = subject.rfind('/');
    exceptions.push_back(
        {Pattern(subject.substr(0, slash)), std::string(subject.substr(slash + 1)), policy});
  }
}

bool is_updated_secret(const Step& step) {
  return step.object().is_secret() && step.lifetime != Lifetime::create_once &&
         (!step.item->hook || step.item->role == Role::durable);
}

void settle_secrets(const Plan& plan, const SecretChoices& choices, Survey& survey) {
  Exceptions exceptions = match(*plan.inventory, choices, survey);
  KeyList undecided;
  KeyList kept;
  for (const Step& step : plan.steps) {
    const Node* live = survey.find(step);
    if (!is_updated_secret(step) || live == nullptr) {
      continue;
    }
    const SecretData present = secret_data(*live);
    std::map<SecretPolicy, std::vector<std::string>> keys;
    for (const std::string& key : differing_keys(wanted_data(*step.item), present)) {
      keys[policy_for(key, exceptions[step.item], choices.usual)].push_back(key);
    }
    undecided.add(step, keys[SecretPolicy::ask]);
    kept.add(step, keys[SecretPolicy::keep]);
    for (const std::string& key : keys[SecretPolicy::keep]) {
      Changes& changes = survey.adjustments[step.item];
      changes.push_back({{"data", key}, present.at(key)});
      changes.push_back({{"stringData", key}, std::nullopt});
    }
  }
  if (!undecided.secrets.empty()) {
    survey.objections.push_back(fmt::format(
        "the input would change {}; `helm template` generates new passwords at each render, so "
        "choose with --secrets keep or --secrets overwrite, or by key, as in --secrets {}; or add "
        "--keep-generated, which keeps only the generated values",
        join(undecided.secrets, ", "), undecided.example));
  }
  if (!kept.secrets.empty()) {
    survey.warnings.push_back(fmt::format(
        "keeping the live values of {}, which differ from the input's; to change one on purpose, "
        "add --secrets {}",
        join(kept.secrets, ", "), kept.example));
  }
}

}  // namespace hookfilter
