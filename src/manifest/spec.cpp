#include "manifest/spec.hpp"

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// Collects the references of one object.
class References {
 public:
  explicit References(std::vector<Reference>& out) : out_(out) {}

  void add(std::string_view group, std::string_view kind, std::string_view name,
           bool optional = false) {
    if (!name.empty()) {
      out_.push_back({{std::string(group), std::string(kind), "", std::string(name)}, optional});
    }
  }

  /// A selector such as `secretKeyRef`: a name, and perhaps `optional`.
  void add_selector(std::string_view kind, const Node& selector, std::string_view key = "name") {
    add("", kind, selector[key].string(), selector["optional"].is_true());
  }

  void add_pull_secrets(const Node& owner) {
    for (const NodePtr& secret : owner["imagePullSecrets"].items) {
      add_selector("Secret", *secret);
    }
  }

  void add_environment(const Node& container) {
    for (const NodePtr& variable : container["env"].items) {
      add_selector("Secret", (*variable)["valueFrom"]["secretKeyRef"]);
      add_selector("ConfigMap", (*variable)["valueFrom"]["configMapKeyRef"]);
    }
    for (const NodePtr& source : container["envFrom"].items) {
      add_selector("Secret", (*source)["secretRef"]);
      add_selector("ConfigMap", (*source)["configMapRef"]);
    }
  }

  void add_volume(const Node& volume) {
    add_selector("Secret", volume["secret"], "secretName");
    add_selector("ConfigMap", volume["configMap"]);
    add_selector("PersistentVolumeClaim", volume["persistentVolumeClaim"], "claimName");
    add_selector("Secret", volume["csi"]["nodePublishSecretRef"]);
    add_selector("Secret", volume["azureFile"], "secretName");
    for (const Entry& driver : volume.entries) {
      add_selector("Secret", (*driver.value)["secretRef"]);
    }
    for (const NodePtr& source : volume["projected"]["sources"].items) {
      add_selector("Secret", (*source)["secret"]);
      add_selector("ConfigMap", (*source)["configMap"]);
    }
  }

 private:
  std::vector<Reference>& out_;
};

Container read_container(const Node& node, bool is_init) {
  Container container{.is_init = is_init, .name = std::string(node["name"].string())};
  for (const char* key : {"command", "args"}) {
    for (const NodePtr& word : node[key].items) {
      container.command_line.append(word->string()).append(" ");
    }
  }
  for (const NodePtr& variable : node["env"].items) {
    container.environment.append((*variable)["value"].string()).append(" ");
  }
  return container;
}

void read_pod(const Node& pod, Spec& spec) {
  if (pod.find("containers") == nullptr) {
    return;
  }
  References references(spec.references);
  for (const bool is_init : {true, false}) {
    for (const NodePtr& container : pod[is_init ? "initContainers" : "containers"].items) {
      spec.containers.push_back(read_container(*container, is_init));
      references.add_environment(*container);
    }
  }
  for (const NodePtr& volume : pod["volumes"].items) {
    references.add_volume(*volume);
  }
  references.add_pull_secrets(pod);
  references.add("scheduling.k8s.io", "PriorityClass", pod["priorityClassName"].string());
  references.add("node.k8s.io", "RuntimeClass", pod["runtimeClassName"].string());

  std::string_view account = pod["serviceAccountName"].string();
  if (account.empty()) {
    account = pod["serviceAccount"].string();
  }
  references.add("", "ServiceAccount", account.empty() ? "default" : account);
}

void read_binding(const Node& root, Spec& spec) {
  const Node& role = root["roleRef"];
  References(spec.references)
      .add(kRbacGroup, role["kind"].string() == "ClusterRole" ? "ClusterRole" : "Role",
           role["name"].string());
  for (const NodePtr& subject : root["subjects"].items) {
    if ((*subject)["kind"].string() == "ServiceAccount") {
      spec.subjects.push_back({.kind = "ServiceAccount",
                               .ns = std::string((*subject)["namespace"].string()),
                               .name = std::string((*subject)["name"].string())});
    }
  }
}

}  // namespace

Spec read_spec(const Kind& kind, const Node& root) {
  Spec result;
  References references(result.references);
  const Node& spec = root["spec"];
  switch (kind.links) {
    case Kind::Links::pod_template:
      read_pod(spec["template"]["spec"], result);
      result.ttl = spec["ttlSecondsAfterFinished"].string();
      break;
    case Kind::Links::job_template:
      read_pod(spec["jobTemplate"]["spec"]["template"]["spec"], result);
      break;
    case Kind::Links::pod:
      read_pod(spec, result);
      break;
    case Kind::Links::account:
      references.add_pull_secrets(root);
      break;
    case Kind::Links::binding:
      read_binding(root, result);
      break;
    case Kind::Links::claim:
      references.add("storage.k8s.io", "StorageClass", spec["storageClassName"].string());
      references.add("", "PersistentVolume", spec["volumeName"].string());
      break;
    case Kind::Links::definition:
      result.defines.append(spec["group"].string())
          .append("/")
          .append(spec["names"]["kind"].string());
      result.defines_cluster_scoped = spec["scope"].string() == "Cluster";
      break;
    case Kind::Links::secret:
      result.is_token = root["type"].text == "kubernetes.io/service-account-token";
      if (result.is_token) {
        references.add(
            "", "ServiceAccount",
            root["metadata"]["annotations"]["kubernetes.io/service-account.name"].string());
      }
      break;
    case Kind::Links::service:
      result.leads_outside = spec["selector"].entries.empty();
      break;
  }
  return result;
}

}  // namespace hookfilter
