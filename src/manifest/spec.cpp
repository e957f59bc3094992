#include "manifest/spec.hpp"

#include <array>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "manifest/pod.hpp"

namespace hookfilter {
namespace {

/// `holder` has the `metadata` and the `spec` of a Pod.
void read_template(const Node& holder, Spec& spec) {
  if (!holder["spec"]["containers"].items.empty()) {
    read_pods(std::array{&holder["spec"]}, {}, spec);
    spec.pod_labels = labels_in(holder["metadata"]["labels"]);
  }
}

void read_subject(const Node& subject, Spec& spec) {
  const std::string_view kind = subject["kind"].string();
  const std::string_view name = subject["name"].string();
  const std::vector<std::string_view> parts = split(name, ':');
  const auto add = [&](std::string_view ns, std::string_view account) {
    spec.subjects.push_back(
        {.kind = "ServiceAccount", .ns = std::string(ns), .name = std::string(account)});
  };
  if (kind == "ServiceAccount") {
    add(subject["namespace"].string(), name);
  } else if (kind == "User" && name.starts_with("system:serviceaccount:") && parts.size() == 4) {
    add(parts[2], parts[3]);
  } else if (kind == "Group" && name.starts_with("system:serviceaccounts:")) {
    add(parts[2], kEveryAccount);
  } else if (kind == "Group" &&
             (name == "system:serviceaccounts" || name == "system:authenticated")) {
    add("", kEveryAccount);
  }
}

void read_binding(const Node& root, Spec& spec) {
  const Node& role = root["roleRef"];
  spec.refer(kRbacGroup, role["kind"].string() == "ClusterRole" ? "ClusterRole" : "Role",
             role["name"].string());
  for (const NodePtr& subject : root["subjects"].items) {
    read_subject(*subject, spec);
  }
}

void read_service(const Node& service, Spec& spec) {
  spec.selector = labels_in(service["selector"]);
  spec.leads_outside = spec.selector.empty();
  for (const char* path : {"ports.port", "ports.targetPort"}) {
    for (const Node* port : nodes_at(service, path)) {
      spec.ports.push_back(parse_integer<int>(port->text).value_or(0));
    }
  }
}

/// The source of the CA that cert-manager injects. Without that CA, the API server cannot call the
/// backend.
void read_authority(const Node& annotations, Spec& spec) {
  for (const auto& [key, group, kind] :
       {std::tuple("cert-manager.io/inject-ca-from", "cert-manager.io", "Certificate"),
        std::tuple("cert-manager.io/inject-ca-from-secret", "", "Secret")}) {
    if (const auto parts = split(annotations[key].string(), '/'); parts.size() == 2) {
      spec.references.push_back({{group, kind, std::string(parts[0]), std::string(parts[1])}});
    }
  }
}

/// The objects that entries of the form `Kind/PATTERN` name.
std::vector<ObjectRef> objects_named(std::span<const std::string> entries, const CustomKind& row,
                                     const Node& root) {
  std::vector<ObjectRef> objects;
  for (const std::string_view entry : entries) {
    const std::string_view written = entry.substr(0, entry.find('/'));
    const std::string_view kind = written.substr(0, written.find('.'));
    const std::string_view group = kind == written ? built_in_group(kind).value_or(row.group)
                                                   : written.substr(kind.size() + 1);
    for (std::string& name : names_from(root, entry.substr(written.size() + 1))) {
      objects.push_back({std::string(group), std::string(kind), "", std::move(name)});
    }
  }
  return objects;
}

/// Turns a name such as `App_User` into that of an object, `app-user`, as operators do.
std::string valid_name(std::string_view text) {
  std::string name = lower(text);
  std::ranges::replace_if(name, [](char c) { return !is_alphanumeric(c) && c != '.'; }, '-');
  return name;
}

void read_provided(const CustomKind& row, const Node& root, Spec& spec) {
  spec.provides = objects_named(row.provides, row, root);
  for (ObjectRef& provided : spec.provides) {
    spec.hides_provided |= provided.name.starts_with("ENC[");
    provided.name = valid_name(provided.name);
  }
  for (const std::string& path : row.generates) {
    for (const Node* reference : nodes_at(root, path)) {
      if ((*reference)["generate"].is_true()) {
        spec.provides.push_back({.kind = "Secret", .name = (*reference)["name"].text});
      }
    }
  }
}

void read_custom(const CustomKind& row, const Node& root, Spec& spec) {
  const auto all_at = [&](std::span<const std::string> paths) {
    std::vector<const Node*> nodes;
    for (const std::string& path : paths) {
      std::ranges::copy(nodes_at(root, path), std::back_inserter(nodes));
    }
    return nodes;
  };
  read_pods(all_at(row.pods), all_at(row.containers), spec);
  if (!row.pod_metadata.empty()) {
    for (const Node* metadata : nodes_at(root, row.pod_metadata)) {
      spec.pod_labels = labels_in((*metadata)["labels"]);
    }
  }
  for (ObjectRef& used : objects_named(row.uses, row, root)) {
    spec.references.push_back({std::move(used)});
  }
  read_provided(row, root, spec);
  if (!row.ttl.empty() && !root["spec"][row.ttl].is_null()) {
    spec.ttl_key = row.ttl;
  }
}

}  // namespace

void Spec::refer(std::string_view group, std::string_view kind, std::string_view name,
                 bool optional) {
  if (!name.empty()) {
    references.push_back(
        {{std::string(group), std::string(kind), "", std::string(name)}, optional});
  }
}

Spec read_spec(const Kind& kind, const Node& root) {
  Spec result;
  const Node& spec = root["spec"];
  switch (kind.links) {
    case Kind::Links::pod_template:
      read_template(spec["template"], result);
      result.ttl = spec["ttlSecondsAfterFinished"].string();
      if (kind.ready == Kind::Ready::job && !result.ttl.empty()) {
        result.ttl_key = "ttlSecondsAfterFinished";
      }
      for (const NodePtr& claim : spec["volumeClaimTemplates"].items) {
        result.refer(kStorageGroup, "StorageClass", (*claim)["spec"]["storageClassName"].string());
      }
      if (kind.ready == Kind::Ready::stateful_set) {
        result.refer("", "Service", spec["serviceName"].string());
      }
      break;
    case Kind::Links::job_template:
      read_template(spec["jobTemplate"]["spec"]["template"], result);
      break;
    case Kind::Links::bare_template:
      read_template(root["template"], result);
      break;
    case Kind::Links::pod:
      read_template(root, result);
      break;
    case Kind::Links::account:
      read_pull_secrets(root, result);
      break;
    case Kind::Links::binding:
      read_binding(root, result);
      break;
    case Kind::Links::claim:
      result.refer(kStorageGroup, "StorageClass", spec["storageClassName"].string());
      result.refer("", "PersistentVolume", spec["volumeName"].string());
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
        result.refer(
            "", "ServiceAccount",
            root["metadata"]["annotations"]["kubernetes.io/service-account.name"].string());
      }
      break;
    case Kind::Links::service:
      read_service(spec, result);
      break;
    case Kind::Links::backend:
      read_authority(root["metadata"]["annotations"], result);
      break;
    case Kind::Links::ingress:
      for (const NodePtr& entry : spec["tls"].items) {
        result.refer("", "Secret", (*entry)["secretName"].string(), true);
      }
      break;
    case Kind::Links::custom:
      read_custom(*kind.custom, root, result);
      break;
  }
  if (const Node& target = spec["scaleTargetRef"]; target.is_mapping()) {
    result.scales =
        (target["kind"].is_null() ? "Deployment" : target["kind"].text) + "/" + target["name"].text;
  }
  // Prometheus and its like have one template, and hand it to a StatefulSet.
  result.makes_claims = !spec["volumeClaimTemplates"].items.empty() ||
                        spec["storage"]["volumeClaimTemplate"].is_mapping();
  result.deletes_claims =
      result.makes_claims &&
      spec["persistentVolumeClaimRetentionPolicy"]["whenDeleted"].text == "Delete";
  return result;
}

}  // namespace hookfilter
