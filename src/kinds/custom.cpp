#include "kinds/custom.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace hookfilter {
namespace {

using Rows = std::vector<CustomKind>;
using Texts = std::vector<std::string>;
using Nature = Kind::Nature;

constexpr const char* kSecretOfItsName = "Secret/{metadata.name}";

CustomKind cluster_wide(CustomKind row) {
  row.scope = Kind::Scope::cluster;
  return row;
}

CustomKind provider(std::string group, std::string name, Texts provides, Texts uses = {}) {
  return {.group = std::move(group),
          .name = std::move(name),
          .uses = std::move(uses),
          .provides = std::move(provides)};
}

CustomKind user(std::string group, std::string name, Texts uses) {
  return provider(std::move(group), std::move(name), {}, std::move(uses));
}

CustomKind data_store(std::string group, std::string name, Texts provides, Texts uses = {}) {
  CustomKind row =
      provider(std::move(group), std::move(name), std::move(provides), std::move(uses));
  row.nature = Nature::database;
  return row;
}

CustomKind ready_when(Sign sign, CustomKind row) {
  row.done = {std::move(sign)};
  return row;
}

CustomKind with_ready_condition(CustomKind row) {
  return ready_when({"Ready", "True"}, std::move(row));
}

Rows tasks() {
  const auto tekton = [](std::string name, Texts pods, Texts containers) {
    return CustomKind{.group = "tekton.dev",
                      .name = std::move(name),
                      .nature = Nature::active,
                      .pods = std::move(pods),
                      .containers = std::move(containers),
                      .pod_metadata = "metadata",
                      .uses = {"Task/{spec.**.taskRef.name}", "Pipeline/{spec.pipelineRef.name}",
                               "Secret/{spec.workspaces.secret.secretName}",
                               "ConfigMap/{spec.workspaces.configMap.name}",
                               "PersistentVolumeClaim/{spec.workspaces.*.claimName}"},
                      .is_task = true,
                      .done = {{"Succeeded", "True"}},
                      .failed = {{"Succeeded", "False"}}};
  };
  const CustomKind workflow_template{
      .group = "argoproj.io",
      .name = "WorkflowTemplate",
      .pods = {"spec", "spec.templates"},
      .containers = {"spec.templates.container", "spec.templates.script",
                     "spec.templates.containerSet.containers"},
      .uses = {"WorkflowTemplate/{spec.workflowTemplateRef.name}",
               "WorkflowTemplate/{spec.templates.**.templateRef.name}"}};
  CustomKind workflow = workflow_template;
  workflow.name = "Workflow";
  workflow.nature = Nature::active;
  workflow.pod_metadata = "spec.podMetadata";
  workflow.ttl = "ttlStrategy";
  workflow.is_task = true;
  workflow.done = {{"status.phase", "Succeeded"}};
  workflow.failed = {{"status.phase", "Failed"}, {"status.phase", "Error"}};
  return {
      workflow,
      workflow_template,
      tekton("TaskRun", {"spec", "spec.podTemplate", "spec.taskSpec"}, {"spec.taskSpec.steps"}),
      tekton("PipelineRun", {"spec", "spec.taskRunTemplate", "spec.pipelineSpec.tasks.taskSpec"},
             {"spec.pipelineSpec.tasks.taskSpec.steps"}),
      {.group = "tekton.dev", .name = "Task", .pods = {"spec"}, .containers = {"spec.steps"}},
      {.group = "k8s.mariadb.com",
       .name = "SqlJob",
       .nature = Nature::active,
       .uses = {"MariaDB/{spec.mariaDbRef.name}", "SqlJob/{spec.dependsOn.name}",
                "Secret/{spec.passwordSecretKeyRef.name}",
                "ConfigMap/{spec.sqlConfigMapKeyRef.name}"},
       .is_task = true,
       .done = {{"Complete", "True"}},
       .failed = {{"Complete", "True", "JobFailed"}}},
      user("tekton.dev", "Pipeline", {"Task/{spec.**.taskRef.name}"}),
  };
}

Rows workloads() {
  const auto monitor = [](std::string name) {
    return CustomKind{.group = "monitoring.coreos.com",
                      .name = std::move(name),
                      .nature = Nature::active,
                      .pods = {"spec"},
                      .uses = {"ConfigMap/{spec.configMaps}", "Secret/{spec.secrets}",
                               "Secret/{spec.configSecret}"},
                      .done = {{"Available", "True"}}};
  };
  return {
      {.group = "keda.sh", .name = "ScaledJob", .pods = {"spec.jobTargetRef.template.spec"}},
      {.group = "argoproj.io",
       .name = "CronWorkflow",
       .pods = {"spec.workflowSpec"},
       .containers = {"spec.workflowSpec.templates.container",
                      "spec.workflowSpec.templates.script"}},
      {.group = "serving.knative.dev",
       .name = "Service",
       .nature = Nature::active,
       .pods = {"spec.template.spec"},
       .pod_metadata = "spec.template.metadata",
       .provides = {"Service/{metadata.name}"},
       .done = {{"Ready", "True"}}},
      monitor("Alertmanager"),
      monitor("Prometheus"),
      monitor("PrometheusAgent"),
      user("resource.k8s.io", "ResourceClaim", {"DeviceClass/{spec.**.deviceClassName}"}),
      user("resource.k8s.io", "ResourceClaimTemplate", {"DeviceClass/{spec.**.deviceClassName}"}),
  };
}

Rows secret_providers() {
  const Texts store_uses{"Secret/{spec.provider.**.name}",
                         "ServiceAccount/{spec.provider.**.serviceAccountRef.name}"};
  const Texts issuer_uses{"Secret/{spec.ca.secretName}"};
  const auto vault = [](std::string name) {
    return provider("secrets.hashicorp.com", std::move(name), {"Secret/{spec.destination.name}"},
                    {"VaultAuth/{spec.vaultAuthRef}"});
  };
  return {
      with_ready_condition(provider("external-secrets.io", "ExternalSecret",
                                    {"Secret/{spec.target.name|metadata.name}"},
                                    {"SecretStore/{spec.secretStoreRef.name}",
                                     "ClusterSecretStore/{spec.secretStoreRef.name}"})),
      user("external-secrets.io", "SecretStore", store_uses),
      cluster_wide(user("external-secrets.io", "ClusterSecretStore", store_uses)),
      with_ready_condition(
          provider("cert-manager.io", "Certificate", {"Secret/{spec.secretName}"},
                   {"Issuer/{spec.issuerRef.name}", "ClusterIssuer/{spec.issuerRef.name}"})),
      with_ready_condition(user("cert-manager.io", "Issuer", issuer_uses)),
      with_ready_condition(cluster_wide(user("cert-manager.io", "ClusterIssuer", issuer_uses))),
      vault("VaultDynamicSecret"),
      vault("VaultPKISecret"),
      vault("VaultStaticSecret"),
      user("secrets.hashicorp.com", "VaultAuth",
           {"VaultConnection/{spec.vaultConnectionRef}", "ServiceAccount/{spec.*.serviceAccount}",
            "Secret/{spec.*.secretRef}"}),
      provider("ricoberger.de", "VaultSecret", {kSecretOfItsName}),
      provider("redhatcop.redhat.io", "VaultSecret", {"Secret/{spec.output.name}"}),
      ready_when({"Synced", "True"}, provider("bitnami.com", "SealedSecret", {kSecretOfItsName})),
      {.group = "secrets-store.csi.x-k8s.io",
       .name = "SecretProviderClass",
       .provides = {"Secret/{spec.secretObjects.secretName}"},
       .provides_when_mounted = true},
      provider("kubernetes-client.io", "ExternalSecret", {kSecretOfItsName}),
      provider("onepassword.com", "OnePasswordItem", {kSecretOfItsName}),
      provider("isindir.github.com", "SopsSecret", {"Secret/{spec.secretTemplates.name}"}),
      with_ready_condition(provider("kafka.strimzi.io", "KafkaUser", {kSecretOfItsName})),
      provider("k8s.mariadb.com", "Connection", {"Secret/{spec.secretName|metadata.name}"},
               {"MariaDB/{spec.mariaDbRef.name}", "Secret/{spec.passwordSecretKeyRef.name}"}),
  };
}

Rows databases() {
  CustomKind maria_db = data_store(
      "k8s.mariadb.com", "MariaDB",
      {"Secret/{metadata.name}-root", "Secret/{metadata.name}-password", "Service/{metadata.name}",
       "Service/{metadata.name}-primary", "Service/{metadata.name}-secondary",
       "Service/{metadata.name}-internal"},
      {"Secret/{spec.rootPasswordSecretKeyRef.name}", "Secret/{spec.passwordSecretKeyRef.name}"});
  maria_db.generates = {"spec.rootPasswordSecretKeyRef", "spec.passwordSecretKeyRef"};
  CustomKind bucket = data_store("objectbucket.io", "ObjectBucketClaim",
                                 {kSecretOfItsName, "ConfigMap/{metadata.name}"});
  bucket.done = {{"status.phase", "Bound"}, {"status.phase", "bound"}};
  const auto of_maria_db = [](std::string name) {
    return with_ready_condition(
        user("k8s.mariadb.com", std::move(name),
             {"MariaDB/{spec.mariaDbRef.name}", "Secret/{spec.passwordSecretKeyRef.name}"}));
  };
  return {
      with_ready_condition(
          data_store("postgresql.cnpg.io", "Cluster",
                     {"Secret/{metadata.name}-app", "Secret/{metadata.name}-superuser",
                      "Secret/{metadata.name}-ca", "Service/{metadata.name}-rw",
                      "Service/{metadata.name}-ro", "Service/{metadata.name}-r"},
                     {"Secret/{spec.bootstrap.*.secret.name}", "Secret/{spec.superuserSecret.name}",
                      "StorageClass/{spec.storage.storageClass}"})),
      ready_when(
          {"status.PostgresClusterStatus", "Running"},
          data_store("acid.zalan.do", "postgresql",
                     {"Secret/{spec.users}.{metadata.name}.credentials.postgresql.acid.zalan.do",
                      "Secret/postgres.{metadata.name}.credentials.postgresql.acid.zalan.do",
                      "Service/{metadata.name}", "Service/{metadata.name}-pooler"})),
      ready_when(
          {"status.instances"},
          data_store("postgres-operator.crunchydata.com", "PostgresCluster",
                     {"Secret/{metadata.name}-pguser-{spec.users.name|metadata.name}",
                      "Service/{metadata.name}-primary", "Service/{metadata.name}-pgbouncer"})),
      with_ready_condition(maria_db),
      of_maria_db("User"),
      of_maria_db("Grant"),
      of_maria_db("Database"),
      ready_when(
          {"status.phase", "Running"},
          data_store("mongodbcommunity.mongodb.com", "MongoDBCommunity",
                     {"Secret/{metadata.name}-{spec.users.db}-{spec.users.name}",
                      "Secret/{spec.users.connectionStringSecretName}",
                      "Service/{metadata.name}-svc", "Service/{spec.statefulSet.spec.serviceName}"},
                     {"Secret/{spec.users.passwordSecretRef.name}"})),
      ready_when({"AllReplicasReady", "True"},
                 data_store("rabbitmq.com", "RabbitmqCluster",
                            {"Secret/{metadata.name}-default-user", "Service/{metadata.name}"})),
      ready_when({"status.phase", "Ready"},
                 data_store("elasticsearch.k8s.elastic.co", "Elasticsearch",
                            {"Secret/{metadata.name}-es-elastic-user",
                             "Secret/{metadata.name}-es-http-certs-public",
                             "Service/{metadata.name}-es-http"})),
      with_ready_condition(data_store(
          "kafka.strimzi.io", "Kafka",
          {"Secret/{metadata.name}-cluster-ca-cert", "Service/{metadata.name}-kafka-bootstrap"})),
      with_ready_condition(data_store("kafka.strimzi.io", "KafkaTopic", {})),
      bucket,
  };
}

}  // namespace

std::span<const CustomKind> custom_kinds() {
  static const Rows table = [] {
    Rows all;
    for (const auto part : {tasks, workloads, secret_providers, databases}) {
      std::ranges::move(part(), std::back_inserter(all));
    }
    return all;
  }();
  return table;
}

const CustomKind* find_row(std::span<const CustomKind> rows, std::string_view group,
                           std::string_view name) {
  const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const CustomKind& row) {
    return row.name == name && row.group == group;
  });
  return found == rows.rend() ? nullptr : &*found;
}

Kind described_by(Kind kind, const CustomKind& row) {
  kind.scope = row.scope;
  kind.nature = row.nature;
  kind.is_disposable =
      row.nature != Nature::database && (kind.is_disposable || row.is_disposable || row.is_task);
  kind.links = Kind::Links::custom;
  kind.custom = &row;
  return kind;
}

const CustomKind& any_task() {
  static const CustomKind row{
      .is_task = true,
      .done = {{"Complete", "True"},
               {"Succeeded", "True"},
               {"status.phase", "Succeeded"},
               {"status.phase", "Completed"}},
      .failed = {{"Failed", "True"}, {"Succeeded", "False"}, {"status.phase", "Failed"}}};
  return row;
}

bool is_usually_installed(std::string_view group) {
  constexpr auto kDomains = std::to_array<std::string_view>(
      {"k8s.io", "x-k8s.io", "openshift.io", "coreos.com", "cert-manager.io", "external-secrets.io",
       "istio.io", "keda.sh", "traefik.io", "gke.io", "cloud.google.com", "k8s.aws"});
  return !contains(group, ".") || std::ranges::any_of(kDomains, [&](std::string_view domain) {
    return group == domain ||
           (group.ends_with(domain) && group.rbegin()[std::ssize(domain)] == '.');
  });
}

}  // namespace hookfilter
