#include "kinds/data.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"

namespace hookfilter {
namespace {

struct KindsOfGroup {
  std::string_view group;
  std::string_view names;  ///< With spaces between them.
};

// clang-format off
constexpr auto kDataKinds = std::to_array<KindsOfGroup>({
    {"k8s.mariadb.com", "Database"},
    {"kafka.strimzi.io", "KafkaNodePool"},
    {"snapshot.storage.k8s.io", "VolumeSnapshot VolumeSnapshotContent"},
});

constexpr auto kDisposableKinds = std::to_array<KindsOfGroup>({
    // Monitoring
    {"monitoring.coreos.com", "Alertmanager AlertmanagerConfig PodMonitor Probe Prometheus PrometheusAgent PrometheusRule ScrapeConfig ServiceMonitor"},
    {"monitoring.googleapis.com", "ClusterPodMonitoring PodMonitoring Rules"},
    {"operator.victoriametrics.com", "VMNodeScrape VMPodScrape VMProbe VMRule VMServiceScrape VMStaticScrape"},
    {"grafana.integreatly.org", "GrafanaDashboard GrafanaDatasource"},
    {"opentelemetry.io", "Instrumentation"},
    // Traffic
    {"gateway.networking.k8s.io", "BackendTLSPolicy GRPCRoute Gateway GatewayClass HTTPRoute ReferenceGrant TCPRoute TLSRoute UDPRoute"},
    {"networking.istio.io", "DestinationRule EnvoyFilter Gateway ServiceEntry Sidecar VirtualService"},
    {"security.istio.io", "AuthorizationPolicy PeerAuthentication RequestAuthentication"},
    {"telemetry.istio.io", "Telemetry"},
    {"traefik.io", "IngressRoute IngressRouteTCP IngressRouteUDP Middleware ServersTransport TLSOption"},
    {"traefik.containo.us", "IngressRoute IngressRouteTCP IngressRouteUDP Middleware ServersTransport TLSOption"},
    {"projectcontour.io", "HTTPProxy"},
    {"route.openshift.io", "Route"},
    {"cloud.google.com", "BackendConfig"},
    {"networking.gke.io", "FrontendConfig ManagedCertificate"},
    {"elbv2.k8s.aws", "TargetGroupBinding"},
    // Policies
    {"cilium.io", "CiliumClusterwideNetworkPolicy CiliumNetworkPolicy"},
    {"security.openshift.io", "SecurityContextConstraints"},
    // Workloads, and what scales or runs them
    {"argoproj.io", "AnalysisRun AnalysisTemplate ClusterWorkflowTemplate CronWorkflow Rollout WorkflowTemplate"},
    {"apps.openshift.io", "DeploymentConfig"},
    {"serving.knative.dev", "Service"},
    {"autoscaling.k8s.io", "VerticalPodAutoscaler"},
    {"keda.sh", "ClusterTriggerAuthentication ScaledJob ScaledObject TriggerAuthentication"},
    {"tekton.dev", "Pipeline Task"},
    // Certificates, and copies of Secrets that are stored elsewhere
    {"cert-manager.io", "Certificate ClusterIssuer Issuer"},
    {"external-secrets.io", "ClusterSecretStore ExternalSecret SecretStore"},
    {"kubernetes-client.io", "ExternalSecret"},
    {"secrets.hashicorp.com", "VaultAuth VaultConnection VaultDynamicSecret VaultPKISecret VaultStaticSecret"},
    {"ricoberger.de", "VaultSecret"},
    {"redhatcop.redhat.io", "VaultSecret"},
    {"bitnami.com", "SealedSecret"},
    {"isindir.github.com", "SopsSecret"},
    {"onepassword.com", "OnePasswordItem"},
    {"secrets-store.csi.x-k8s.io", "SecretProviderClass"},
    {"k8s.mariadb.com", "Connection"},
});

constexpr auto kClusterKinds = std::to_array<KindsOfGroup>({
    {"argoproj.io", "ClusterAnalysisTemplate ClusterWorkflowTemplate"},
    {"cilium.io", "CiliumClusterwideNetworkPolicy"},
    {"external-secrets.io", "ClusterExternalSecret"},
    {"keda.sh", "ClusterTriggerAuthentication"},
    {"kyverno.io", "ClusterCleanupPolicy ClusterPolicy"},
    {"monitoring.googleapis.com", "ClusterPodMonitoring"},
    {"security.openshift.io", "SecurityContextConstraints"},
    {"snapshot.storage.k8s.io", "VolumeSnapshotContent"},
});
// clang-format on

bool is_listed(std::span<const KindsOfGroup> table, std::string_view group, std::string_view name) {
  const auto row = std::ranges::find(table, group, &KindsOfGroup::group);
  return row != table.end() && holds(split(row->names, ' '), name);
}

}  // namespace

bool is_data_kind(std::string_view group, std::string_view name) {
  return is_listed(kDataKinds, group, name);
}

bool is_cluster_kind(std::string_view group, std::string_view name) {
  return is_listed(kClusterKinds, group, name);
}

bool is_disposable_kind(std::string_view group, std::string_view name) {
  return is_listed(kDisposableKinds, group, name);
}

}  // namespace hookfilter
