#pragma once

#include <string_view>

/// The annotation keys that say what a hook is.
namespace hookfilter::keys {

/// Also the prefix of all of Helm's hook annotations.
constexpr std::string_view kHelmHook = "helm.sh/hook";
constexpr std::string_view kHelmWeight = "helm.sh/hook-weight";
constexpr std::string_view kHelmPolicy = "helm.sh/hook-delete-policy";
constexpr std::string_view kHelmLogPolicy = "helm.sh/hook-output-log-policy";

constexpr std::string_view kArgoHook = "argocd.argoproj.io/hook";
constexpr std::string_view kArgoWave = "argocd.argoproj.io/sync-wave";
constexpr std::string_view kArgoPolicy = "argocd.argoproj.io/hook-delete-policy";
constexpr std::string_view kArgoOptions = "argocd.argoproj.io/sync-options";
constexpr std::string_view kArgoCompare = "argocd.argoproj.io/compare-options";

constexpr std::string_view kKappStrategy = "kapp.k14s.io/update-strategy";
constexpr std::string_view kKappNonce = "kapp.k14s.io/nonce";

constexpr std::string_view kHook = "hookfilter/hook";
constexpr std::string_view kWave = "hookfilter/wave";
/// Shows the target a change that it would not notice by itself, such as one to a task's ConfigMap.
constexpr std::string_view kChecksum = "hookfilter/checksum";
/// Marks a task that Argo CD gets as an ordinary object.
constexpr std::string_view kOnce = "hookfilter/once";
/// Marks the hook that we add for Argo CD, so that it waits for such a task.
constexpr std::string_view kAwaits = "hookfilter/awaits";

// What a chart's author can say about an object.
constexpr std::string_view kNeeds = "hookfilter/needs";
constexpr std::string_view kRole = "hookfilter/role";
constexpr std::string_view kIgnore = "hookfilter/ignore";

}  // namespace hookfilter::keys
