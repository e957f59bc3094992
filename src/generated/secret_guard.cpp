#include "generated/secret_guard.hpp"

#include <fmt/format.h>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "generated/kept_copies.hpp"
#include "manifest/parse.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

using Exception = SecretChoices::Exception;

/// Keys of several Secrets, to be listed.
struct KeyList {
  std::vector<std::string> secrets;
  std::string example;

  void add(const Object& secret, const std::vector<std::string>& keys) {
    if (!keys.empty()) {
      secrets.push_back(fmt::format("{} ({})", secret.label(), join(keys, ", ")));
      example = shell_word(fmt::format("{}/{}=overwrite", secret.label(), keys.front()));
    }
  }

  [[nodiscard]] std::string how_to_choose() const {
    return "choose with --secrets keep or --secrets overwrite, or by key, as in --secrets " +
           example;
  }
};

class SecretGuard {
 public:
  SecretGuard(const Inventory& inventory, const SecretChoices& choices) : choices_(choices) {
    for (const Exception& exception : choices.exceptions) {
      for (const Pattern::Match& match : exception.secrets.matches(inventory)) {
        const Object& object = match.item->object;
        if (!object.is_secret()) {
          continue;
        }
        exceptions_[match.item].push_back(&exception);
        if (exception.key.empty() ||
            secret_data(*parse(object.text).root).contains(exception.key)) {
          used_.insert(&exception);
        }
      }
    }
  }

  void compare(const Replacement& secret) {
    const Item& item = *secret.item;
    const SecretData wanted = secret_data(*parse(item.object.text).root);
    std::vector<std::string> changed;
    std::vector<std::string> lacked;
    std::vector<std::string> kept;
    for (const auto& [key, stored] : secret_data(*secret.stored)) {
      const std::string value = wanted.contains(key) ? wanted.at(key) : "";
      const SecretPolicy policy = policy_for(item, key);
      if (stored.empty() || value == stored ||
          (value.empty() && secret.foreign_keys.contains(key))) {
        continue;
      }
      if (policy == SecretPolicy::keep) {
        kept.push_back(key);
        kept_values_.push_back({&item, key, from_base64(value), from_base64(stored)});
        set_secret_value(ruling_.changes[&item], secret.stored, key, from_base64(stored));
      } else if (policy == SecretPolicy::ask && value.empty()) {
        lacked.push_back(key);
      } else if (policy == SecretPolicy::ask && !choices_.keeps_generated) {
        changed.push_back(key);
      }
    }
    changed_.add(item.object, changed);
    lacked_.add(item.object, lacked);
    kept_.add(item.object, kept);
  }

  SecretRuling finish(const Inventory& inventory, std::span<const Replacement> replacements) {
    if (!changed_.secrets.empty()) {
      ruling_.refusals.push_back(fmt::format("the input would change {}; {}",
                                             join(changed_.secrets, ", "), advice_on_changes()));
    }
    if (!lacked_.secrets.empty()) {
      ruling_.refusals.push_back(fmt::format(
          "the input has no value for {}, so the stored one would be lost; a chart may write a "
          "value only at its install, so {}",
          join(lacked_.secrets, ", "), lacked_.how_to_choose()));
    }
    if (!kept_.secrets.empty()) {
      ruling_.warnings.push_back(fmt::format(
          "keeping the stored values of {}, which differ from the input's; to change one on "
          "purpose, add --secrets {}",
          join(kept_.secrets, ", "), kept_.example));
      keep_copies(inventory, replacements, kept_values_, ruling_);
    }
    for (const Exception& exception : choices_.exceptions) {
      if (!used_.contains(&exception)) {
        ruling_.warnings.push_back(fmt::format("--secrets {}{}{} matches nothing",
                                               exception.secrets.text(),
                                               exception.key.empty() ? "" : "/", exception.key));
      }
    }
    return std::move(ruling_);
  }

 private:
  [[nodiscard]] std::string advice_on_changes() const {
    return fmt::format(
        "`helm template` generates new passwords at each render, so {}; or give hookfilter the "
        "chart with --chart, so that it keeps only the generated values",
        changed_.how_to_choose());
  }

  SecretPolicy policy_for(const Item& secret, const std::string& key) {
    SecretPolicy policy = choices_.usual;
    for (const Exception* exception : exceptions_[&secret]) {
      if (exception->key.empty() || exception->key == key) {
        policy = exception->policy;
        used_.insert(exception);
      }
    }
    return policy;
  }

  const SecretChoices& choices_;
  std::map<const Item*, std::vector<const Exception*>> exceptions_;
  std::set<const Exception*> used_;
  KeyList changed_;
  KeyList lacked_;
  KeyList kept_;
  std::vector<KeptValue> kept_values_;
  SecretRuling ruling_;
};

}  // namespace

SecretRuling guard_secrets(const Inventory& inventory, std::span<const Replacement> replacements,
                           const SecretChoices& choices) {
  SecretGuard guard(inventory, choices);
  for (const Replacement& replacement : replacements) {
    if (replacement.is_guarded && replacement.stored) {
      guard.compare(replacement);
    }
  }
  return guard.finish(inventory, replacements);
}

}  // namespace hookfilter
