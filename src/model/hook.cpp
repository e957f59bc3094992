#include "model/hook.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "model/keys.hpp"

namespace hookfilter {
namespace {

struct PolicyName {
  std::string_view helm;
  std::string_view argocd;
  bool DeletePolicy::* flag;

  [[nodiscard]] std::string_view in(Dialect dialect) const {
    return dialect == Dialect::argocd ? argocd : helm;
  }
};

constexpr std::array kPolicies{
    PolicyName{"before-hook-creation", "BeforeHookCreation", &DeletePolicy::before_creation},
    PolicyName{"hook-succeeded", "HookSucceeded", &DeletePolicy::on_success},
    PolicyName{"hook-failed", "HookFailed", &DeletePolicy::on_failure},
};

/// The items of a comma list. Helm ignores their case; Argo CD does not.
std::vector<std::string> items_of(std::string_view list, Dialect dialect) {
  std::vector<std::string> items;
  for (const std::string_view item : split(list, ',')) {
    items.push_back(dialect == Dialect::argocd ? std::string(trim(item)) : lower(trim(item)));
  }
  return items;
}

void read_policy(const Object& object, Dialect dialect, Hook& hook) {
  const auto text =
      object.annotation(dialect == Dialect::argocd ? keys::kArgoPolicy : keys::kHelmPolicy);
  if (!text) {
    return;
  }
  hook.policy = {.before_creation = false};  // Even an unknown policy displaces the default.
  for (const std::string& item : items_of(*text, dialect)) {
    const auto* known =
        std::ranges::find_if(kPolicies, [&](const auto& name) { return name.in(dialect) == item; });
    if (known == kPolicies.end()) {
      hook.unknown_policies.push_back(item);
    } else {
      hook.policy.*known->flag = true;
    }
  }
}

void read_weight(std::optional<std::string_view> text, Hook& hook) {
  if (!text) {
    return;
  }
  const auto weight = parse_integer<std::int64_t>(*text);
  hook.weight = weight.value_or(0);
  hook.bad_weight = weight ? std::nullopt : std::optional<std::string>(text);
}

std::optional<Hook> read_helm(const Object& object, std::string_view events) {
  Hook hook{.events_text = join(items_of(events, Dialect::helm), ",")};
  bool installs_crd = false;
  for (const std::string& item : items_of(events, Dialect::helm)) {
    const bool is_old_test = item == "test-success" || item == "test-failure";
    const auto bundle = parse_hook_bundle(is_old_test ? "test" : item);
    if (item == "crd-install") {
      installs_crd = true;
    } else if (bundle && bundle->event != Event::sync) {
      hook.bundles.push_back(*bundle);
      hook.expects_failure |= item == "test-failure";
    } else {
      hook.unknown_events.push_back(item);
    }
  }
  if (!hook.unknown_events.empty()) {
    hook.bundles.clear();
  } else if (installs_crd) {
    return std::nullopt;
  }
  read_weight(object.annotation(keys::kHelmWeight), hook);
  read_policy(object, Dialect::helm, hook);
  return hook;
}

std::optional<Hook> read_argo(const Object& object, std::string_view events, ArgoHooks argo) {
  Hook hook{.dialect = Dialect::argocd, .events_text = std::string(events)};
  for (const std::string& item : items_of(events, Dialect::argocd)) {
    const Phase phase = item.starts_with("Pre") ? Phase::pre : Phase::post;
    if (item == "PreSync" || item == "PostSync") {
      hook.bundles.insert(hook.bundles.end(), {{Event::install, phase}, {Event::upgrade, phase}});
    } else if (item == "PreDelete" || item == "PostDelete") {
      hook.bundles.push_back({Event::remove, phase});
    } else if (item == "Skip" || item == "SyncFail") {
      hook.with_main |= argo == ArgoHooks::native;  // Only Argo CD knows to hold these back.
    } else if (item == "Sync") {
      hook.with_main = true;
    } else {
      hook.unknown_events.push_back(item);
    }
  }
  const bool is_native_hook = argo == ArgoHooks::native && can_plan_argo_phases(events);
  if (hook.with_main && !is_native_hook && !object.annotation(keys::kHelmHook)) {
    return std::nullopt;
  }
  const auto wave = object.annotation(keys::kArgoWave);
  read_weight(wave ? wave : object.annotation(keys::kHelmWeight), hook);
  read_policy(object, object.annotation(keys::kArgoPolicy) ? Dialect::argocd : Dialect::helm, hook);
  return hook;
}

Hook read_filtered(std::string_view bundle_name) {
  Hook hook{.dialect = Dialect::filtered, .events_text = std::string(bundle_name)};
  if (const auto bundle = parse_hook_bundle(bundle_name)) {
    hook.bundles.push_back(*bundle);
  } else if (bundle_name == name_of(Phase::main) || bundle_name == name_of(Phase::setup)) {
    hook.with_main = true;
  } else {
    hook.unknown_events.emplace_back(bundle_name);
  }
  return hook;
}

}  // namespace

bool Hook::lists(Bundle bundle) const { return holds(bundles, bundle); }

bool Hook::lists(Event event) const {
  return lists({event, Phase::pre}) || lists({event, Phase::post});
}

std::vector<Phase> Hook::phases(Event event) const {
  std::vector<Phase> result{Phase::pre, Phase::post};
  std::erase_if(result, [&](Phase phase) { return !lists({event, phase}); });
  return result;
}

bool Hook::is_deployed() const {
  return with_main || std::ranges::any_of(bundles, deploys, &Bundle::event);
}

bool Hook::is_install_only() const {
  return dialect == Dialect::helm && lists(Event::install) && !lists(Event::upgrade);
}

std::optional<Hook> read_hook(const Object& object, ArgoHooks argo) {
  const auto helm = object.annotation(keys::kHelmHook);
  const auto argocd =
      argo == ArgoHooks::ignored ? std::nullopt : object.annotation(keys::kArgoHook);
  if (helm) {
    return argocd && argo == ArgoHooks::native ? read_argo(object, *argocd, argo)
                                               : read_helm(object, *helm);
  }
  if (const auto bundle = object.annotation(keys::kHook)) {
    return read_filtered(*bundle);
  }
  return argocd ? read_argo(object, *argocd, argo) : std::nullopt;
}

bool can_plan_argo_phases(std::string_view phases) {
  const std::vector<std::string> items = items_of(phases, Dialect::argocd);
  return !holds(items, "Skip") && !holds(items, "SyncFail") &&
         (!holds(items, "Sync") || (!holds(items, "PreSync") && !holds(items, "PostSync")));
}

std::vector<std::string> event_names(Dialect dialect) {
  if (dialect == Dialect::argocd) {
    return {"PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"};
  }
  std::vector<std::string> names;
  for (const Bundle bundle : hook_bundles()) {
    if (bundle.event != Event::sync || dialect == Dialect::filtered) {
      names.push_back(name_of(bundle));
    }
  }
  return names;
}

std::vector<std::string> policy_names(Dialect dialect) {
  return items_of(policy_text({true, true, true}, dialect), dialect);
}

std::string policy_text(DeletePolicy policy, Dialect dialect) {
  std::vector<std::string> names;
  for (const PolicyName& name : kPolicies) {
    if (policy.*name.flag) {
      names.emplace_back(name.in(dialect));
    }
  }
  return join(names, ",");
}

}  // namespace hookfilter
