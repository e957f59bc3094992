#include "manifest/kinds.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kOtherKinds = "*";

// clang-format off
constexpr auto kInstallOrder = std::to_array<std::string_view>({
    "PriorityClass", "Namespace", "NetworkPolicy", "ResourceQuota", "LimitRange",
    "PodSecurityPolicy", "PodDisruptionBudget", "ServiceAccount", "Secret", "ConfigMap",
    "StorageClass", "PersistentVolume", "PersistentVolumeClaim", "CustomResourceDefinition",
    "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Service", "DaemonSet", "Pod",
    "ReplicationController", "ReplicaSet", "Deployment", "HorizontalPodAutoscaler", "StatefulSet",
    "Job", "CronJob", "IngressClass", "Ingress", "APIService", kOtherKinds,
    "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"});

constexpr auto kUninstallOrder = std::to_array<std::string_view>({
    "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "APIService", "Ingress",
    "IngressClass", "Service", "CronJob", "Job", "StatefulSet", "HorizontalPodAutoscaler",
    "Deployment", "ReplicaSet", "ReplicationController", "Pod", "DaemonSet", "RoleBinding", "Role",
    "ClusterRoleBinding", "ClusterRole", "CustomResourceDefinition", "PersistentVolumeClaim",
    "PersistentVolume", "StorageClass", "ConfigMap", "Secret", "ServiceAccount",
    "PodDisruptionBudget", "PodSecurityPolicy", "LimitRange", "ResourceQuota", "NetworkPolicy",
    "Namespace", "PriorityClass", kOtherKinds});

constexpr auto kClusterScoped = std::to_array<std::string_view>({
    "APIService", "CSIDriver", "CSINode", "CertificateSigningRequest", "ClusterRole",
    "ClusterRoleBinding", "CustomResourceDefinition", "DeviceClass", "FlowSchema", "GatewayClass",
    "IngressClass", "MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration", "Namespace", "Node", "PersistentVolume", "PodSecurityPolicy",
    "PriorityClass", "PriorityLevelConfiguration", "RuntimeClass", "StorageClass",
    "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration", "VolumeAttachment", "VolumeAttributesClass",
    "VolumeSnapshotClass"});
// clang-format on

std::size_t rank_in(std::span<const std::string_view> order, std::string_view kind) {
  const auto found = std::ranges::find(order, kind);
  return found == order.end() ? rank_in(order, kOtherKinds)
                              : static_cast<std::size_t>(found - order.begin());
}

}  // namespace

std::size_t install_rank(std::string_view kind) { return rank_in(kInstallOrder, kind); }

std::size_t uninstall_rank(std::string_view kind) { return rank_in(kUninstallOrder, kind); }

bool is_cluster_scoped(std::string_view group, std::string_view kind) {
  const bool is_built_in = !contains(group, ".") || group.ends_with(".k8s.io");
  return is_built_in && holds(kClusterScoped, kind);
}

std::string_view current_group(std::string_view group, std::string_view kind) {
  if (group != "extensions") {
    return group;
  }
  if (kind == "Ingress" || kind == "NetworkPolicy") {
    return "networking.k8s.io";
  }
  return kind == "PodSecurityPolicy" ? "policy" : "apps";
}

}  // namespace hookfilter
