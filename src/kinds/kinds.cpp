#include "kinds/kinds.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "kinds/data.hpp"

namespace hookfilter {
namespace {

using enum Kind::Scope;
using enum Kind::Nature;
using Links = Kind::Links;
using Ready = Kind::Ready;

constexpr std::string_view kAdmission = kAdmissionGroup;
constexpr std::string_view kNetworking = "networking.k8s.io";
constexpr std::string_view kStorage = kStorageGroup;

/// Stands for every kind that Helm does not know.
constexpr std::string_view kOthers = "*";

// In Helm's install order, except that webhook configurations come last: a webhook that is not yet
// served would refuse the rest. A NetworkPolicy is active because a task's calls may need it.
// clang-format off
constexpr auto kOrdered = std::to_array<Kind>({
    {"scheduling.k8s.io", "PriorityClass", 32, cluster, passive},
    {"", "Namespace", 31, cluster, container},
    {kNetworking, "NetworkPolicy", 30, namespaced, active},
    {"", "ResourceQuota", 29, namespaced, passive},
    {"", "LimitRange", 28, namespaced, passive},
    {"policy", "PodSecurityPolicy", 27, cluster, passive},
    {"policy", "PodDisruptionBudget", 26, namespaced, passive},
    {"", "ServiceAccount", 25, namespaced, passive, Links::account},
    {"", "Secret", 24, namespaced, passive, Links::secret},
    {"", "ConfigMap", 23, namespaced, passive},
    {kStorage, "StorageClass", 22, cluster, passive},
    {"", "PersistentVolume", 21, cluster, storage},
    {"", "PersistentVolumeClaim", 20, namespaced, storage, Links::claim, Ready::bound},
    {"apiextensions.k8s.io", "CustomResourceDefinition", 19, cluster, container, Links::definition, Ready::established},
    {kRbacGroup, "ClusterRole", 18, cluster, passive},
    {kRbacGroup, "ClusterRoleBinding", 17, cluster, passive, Links::binding},
    {kRbacGroup, "Role", 16, namespaced, passive},
    {kRbacGroup, "RoleBinding", 15, namespaced, passive, Links::binding},
    {"", "Service", 5, namespaced, passive, Links::service, Ready::addressed},
    {"apps", "DaemonSet", 14, namespaced, active, Links::pod_template, Ready::daemon_set},
    {"", "Pod", 13, namespaced, active, Links::pod, Ready::pod},
    {"", "ReplicationController", 12, namespaced, active, Links::pod_template, Ready::replica_set},
    {"apps", "ReplicaSet", 11, namespaced, active, Links::pod_template, Ready::replica_set},
    {"apps", "Deployment", 10, namespaced, active, Links::pod_template, Ready::deployment},
    {"autoscaling", "HorizontalPodAutoscaler", 9, namespaced, passive},
    {"apps", "StatefulSet", 8, namespaced, active, Links::pod_template, Ready::stateful_set},
    {"batch", "Job", 7, namespaced, active, Links::pod_template, Ready::job},
    {"batch", "CronJob", 6, namespaced, passive, Links::job_template},
    {kNetworking, "IngressClass", 4, cluster, passive},
    {kNetworking, "Ingress", 3, namespaced, passive, Links::ingress},
    {"apiregistration.k8s.io", "APIService", 2, cluster, passive, Links::backend, Ready::available},
    {"", kOthers, 33, namespaced, active},
    {kAdmission, "MutatingWebhookConfiguration", 1, cluster, passive, Links::backend},
    {kAdmission, "ValidatingWebhookConfiguration", 0, cluster, passive, Links::backend},
});

// Built-in kinds that Helm does not order.
constexpr auto kUnordered = std::to_array<Kind>({
    {.group = kAdmission, .name = "MutatingAdmissionPolicy", .scope = cluster, .nature = passive},
    {.group = kAdmission, .name = "MutatingAdmissionPolicyBinding", .scope = cluster, .nature = passive},
    {.group = kAdmission, .name = "ValidatingAdmissionPolicy", .scope = cluster, .nature = passive},
    {.group = kAdmission, .name = "ValidatingAdmissionPolicyBinding", .scope = cluster, .nature = passive},
    {.group = kStorage, .name = "CSIDriver", .scope = cluster},
    {.group = kStorage, .name = "CSINode", .scope = cluster},
    {.group = kStorage, .name = "VolumeAttachment", .scope = cluster},
    {.group = kStorage, .name = "VolumeAttributesClass", .scope = cluster},
    {.group = "snapshot.storage.k8s.io", .name = "VolumeSnapshotClass", .scope = cluster},
    {.group = "certificates.k8s.io", .name = "CertificateSigningRequest", .scope = cluster},
    {.group = "flowcontrol.apiserver.k8s.io", .name = "FlowSchema", .scope = cluster},
    {.group = "flowcontrol.apiserver.k8s.io", .name = "PriorityLevelConfiguration", .scope = cluster},
    {.group = "gateway.networking.k8s.io", .name = "GatewayClass", .scope = cluster},
    {.group = "node.k8s.io", .name = "RuntimeClass", .scope = cluster, .nature = passive},
    {.group = "resource.k8s.io", .name = "DeviceClass", .scope = cluster},
    {.group = "resource.k8s.io", .name = "ResourceSlice", .scope = cluster},
    {.group = kNetworking, .name = "IPAddress", .scope = cluster},
    {.group = kNetworking, .name = "ServiceCIDR", .scope = cluster},
    {.group = "", .name = "Node", .scope = cluster},
    {.group = "", .name = "PodTemplate", .nature = passive, .links = Links::bare_template},
});
// clang-format on

Kind row_named(std::string_view name) {
  if (const auto* row = std::ranges::find(kOrdered, name, &Kind::name); row != kOrdered.end()) {
    Kind kind = *row;
    kind.install_rank = static_cast<std::uint8_t>(row - kOrdered.begin());
    return kind;
  }
  const Kind others = row_named(kOthers);
  const auto* row = std::ranges::find(kUnordered, name, &Kind::name);
  Kind kind = row == kUnordered.end() ? others : *row;
  kind.install_rank = others.install_rank;
  kind.uninstall_rank = others.uninstall_rank;
  return kind;
}

Kind row_of(std::string_view group, std::string_view name) {
  const Kind row = row_named(name);
  if (const CustomKind* custom =
          contains(group, ".") ? find_row(custom_kinds(), group, name) : nullptr) {
    return described_by({.uninstall_rank = row.uninstall_rank, .install_rank = row.install_rank},
                        *custom);
  }
  if (group == row.group || !contains(group, ".")) {
    return row;
  }
  // A namesake of Service or Secret lacks their fields. Knative's Service is a workload.
  const bool keeps_links = row.links != Links::service && row.links != Links::secret;
  return {.uninstall_rank = row.uninstall_rank,
          .links = keeps_links ? row.links : Links::pod_template,
          .install_rank = row.install_rank};
}

}  // namespace

Kind kind_of(std::string_view group, std::string_view name) {
  Kind kind = row_of(group, name);
  if (!is_custom_group(group)) {
    kind.is_disposable = kind.nature == active || kind.nature == passive;
    return kind;
  }
  kind.scope = is_cluster_kind(group, name) ? cluster : kind.scope;
  if (is_data_kind(group, name)) {
    kind.nature = database;
  } else {
    kind.is_disposable |= is_disposable_kind(group, name);
  }
  return kind;
}

std::optional<std::string_view> built_in_group(std::string_view name) {
  const Kind row = row_named(name);
  return row.name == kOthers ? std::nullopt : std::optional(row.group);
}

bool is_custom_group(std::string_view group) {
  constexpr std::string_view kDomain = ".k8s.io";
  constexpr auto kBuiltIn = std::to_array<std::string_view>(
      {"admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination",
       "discovery", "events", "flowcontrol.apiserver", "networking", "node", "rbac.authorization",
       "resource", "scheduling", "storage"});
  return group.ends_with(kDomain) ? !holds(kBuiltIn, group.substr(0, group.size() - kDomain.size()))
                                  : contains(group, ".");
}

std::string_view current_group(std::string_view group, std::string_view name) {
  const Kind row = row_named(name);
  return group == "extensions" && row.name != kOthers ? row.group : group;
}

}  // namespace hookfilter
