#include "manifest/pod.hpp"

#include "manifest/script.hpp"

namespace hookfilter {
namespace {

/// A selector such as `secretKeyRef`: a name, and perhaps `optional`.
void add_selector(Spec& spec, std::string_view kind, const Node& selector,
                  std::string_view key = "name") {
  spec.refer("", kind, selector[key].string(), selector["optional"].is_true());
}

void add_files(Spec& spec, std::string_view kind, const Node& selector, std::string_view key) {
  if (!selector[key].string().empty()) {
    add_selector(spec, kind, selector, key);
    spec.references.back().is_mounted = true;
  }
}

void read_volume(const Node& volume, Spec& spec) {
  add_files(spec, "Secret", volume["secret"], "secretName");
  add_files(spec, "ConfigMap", volume["configMap"], "name");
  add_selector(spec, "PersistentVolumeClaim", volume["persistentVolumeClaim"], "claimName");
  add_selector(spec, "Secret", volume["csi"]["nodePublishSecretRef"]);
  add_selector(spec, "Secret", volume["azureFile"], "secretName");
  for (const Entry& driver : volume.entries) {
    add_selector(spec, "Secret", (*driver.value)["secretRef"]);
  }
  for (const NodePtr& source : volume["projected"]["sources"].items) {
    add_files(spec, "Secret", (*source)["secret"], "name");
    add_files(spec, "ConfigMap", (*source)["configMap"], "name");
  }
  spec.refer(kStorageGroup, "StorageClass",
             volume["ephemeral"]["volumeClaimTemplate"]["spec"]["storageClassName"].string());
  spec.refer("secrets-store.csi.x-k8s.io", "SecretProviderClass",
             volume["csi"]["volumeAttributes"]["secretProviderClass"].string());
}

void read_environment(const Node& node, Container& container, Spec& spec) {
  const auto add_source = [&](std::string_view name, std::string_view kind, const Node& selector) {
    if (!selector["name"].string().empty()) {
      add_selector(spec, kind, selector);
      container.environment.push_back(
          {std::string(name), std::string(selector["key"].string()), spec.references.size() - 1});
    }
  };
  for (const NodePtr& variable : node["env"].items) {
    const std::string_view name = (*variable)["name"].string();
    if (const std::string_view value = (*variable)["value"].string(); !value.empty()) {
      container.environment.push_back({std::string(name), std::string(value)});
    }
    add_source(name, "Secret", (*variable)["valueFrom"]["secretKeyRef"]);
    add_source(name, "ConfigMap", (*variable)["valueFrom"]["configMapKeyRef"]);
  }
  for (const NodePtr& source : node["envFrom"].items) {
    add_source("", "Secret", (*source)["secretRef"]);
    add_source("", "ConfigMap", (*source)["configMapRef"]);
  }
}

void read_container(const Node& node, bool is_init, Spec& spec) {
  Container container{.is_init = is_init,
                      .name = std::string(node["name"].string()),
                      .image = std::string(node["image"].string())};
  for (const char* key : {"command", "args"}) {
    for (const NodePtr& word : node[key].items) {
      container.command_line.append(without_comments(word->string())).append(" ");
    }
  }
  // The steps of a Workflow or a TaskRun can hold their script.
  for (const char* key : {"source", "script"}) {
    container.command_line += without_comments(node[key].string());
  }
  read_environment(node, container, spec);
  spec.containers.push_back(std::move(container));
}

/// Returns whether it names a ServiceAccount.
bool read_pod(const Node& pod, Spec& spec) {
  for (const bool is_init : {true, false}) {
    for (const NodePtr& container : pod[is_init ? "initContainers" : "containers"].items) {
      read_container(*container, is_init, spec);
    }
  }
  for (const NodePtr& volume : pod["volumes"].items) {
    read_volume(*volume, spec);
  }
  for (const NodePtr& claim : pod["resourceClaims"].items) {
    // Before Kubernetes 1.31 the names were below `source`.
    const Node& source = (*claim)["source"].is_mapping() ? (*claim)["source"] : *claim;
    spec.refer("resource.k8s.io", "ResourceClaim", source["resourceClaimName"].string());
    spec.refer("resource.k8s.io", "ResourceClaimTemplate",
               source["resourceClaimTemplateName"].string());
  }
  read_pull_secrets(pod, spec);
  spec.refer("scheduling.k8s.io", "PriorityClass", pod["priorityClassName"].string());
  spec.refer("node.k8s.io", "RuntimeClass", pod["runtimeClassName"].string());

  std::string_view account = pod["serviceAccountName"].string();
  account = account.empty() ? pod["serviceAccount"].string() : account;
  spec.refer("", "ServiceAccount", account);
  return !account.empty();
}

}  // namespace

void read_pods(std::span<const Node* const> pods, std::span<const Node* const> containers,
               Spec& spec) {
  spec.makes_pods = !pods.empty() || !containers.empty();
  bool names_account = false;
  for (const Node* pod : pods) {
    names_account |= read_pod(*pod, spec);
  }
  for (const Node* container : containers) {
    read_container(*container, false, spec);
  }
  if (spec.makes_pods && !names_account) {
    spec.refer("", "ServiceAccount", "default");
  }
}

void read_pull_secrets(const Node& owner, Spec& spec) {
  for (const NodePtr& secret : owner["imagePullSecrets"].items) {
    add_selector(spec, "Secret", *secret);
  }
}

}  // namespace hookfilter
