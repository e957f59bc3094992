#include "model/inventory.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "model/uses.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// The use of the input's first object by its last, if there is one.
std::optional<Use> use_in(const Inventory& inventory) {
  const std::vector<Use> uses = UseWalk(inventory).next(inventory.items.back());
  const auto found = std::ranges::find(uses, inventory.items.front().identity, &Use::identity);
  return found == uses.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

TEST_CASE("a pod spec uses an object in each of these ways") {
  struct Case {
    std::string_view kind;
    std::string_view spec;
    bool optional = false;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"ServiceAccount", "serviceAccountName: x"},
           {"ServiceAccount", "serviceAccount: x"},
           {"Secret", "imagePullSecrets: [{name: x}]"},
           {"Secret", "initContainers: [{env: [{valueFrom: {secretKeyRef: {name: x}}}]}]"},
           {"Secret", "volumes: [{secret: {secretName: x, optional: true}}]", true},
           {"Secret",
            "volumes: [{secret: {secretName: x, optional: true}}, {secret: {secretName: x}}]"},
           {"ConfigMap", "containers: [{envFrom: [{configMapRef: {name: x, optional: yes}}]}]",
            true},
           {"ConfigMap", "volumes: [{projected: {sources: [{configMap: {name: x}}]}}]"},
           {"PersistentVolumeClaim", "volumes: [{persistentVolumeClaim: {claimName: x}}]"},
       }) {
    CAPTURE(std::string(c.spec));
    const Inventory inventory =
        inventory_of(document("v1", c.kind, "x") +
                     document("batch/v1", "CronJob", "user", "",
                              fmt::format("spec: {{jobTemplate: {{{}}}}}", pod(c.spec))));
    const auto use = use_in(inventory);
    CHECK((use && use->optional == c.optional));
  }
}

TEST_CASE("a workload uses the RBAC of its ServiceAccount, even of the default one") {
  const std::string_view rbac = "rbac.authorization.k8s.io/v1";
  const Inventory inventory =
      inventory_of(document(rbac, "ClusterRole", "r") +
                   document(rbac, "ClusterRoleBinding", "b", "",
                            "roleRef: {kind: ClusterRole, name: r}, subjects: [{kind: "
                            "ServiceAccount, name: default, namespace: app}]") +
                   document("apps/v1", "Deployment", "user", "", pod()));
  const auto use = use_in(inventory);
  CHECK((use && use->granted));
}

TEST_CASE(
    "a reference crosses into a named namespace only if the default one is unknown or the same") {
  const std::string text = document("v1", "ServiceAccount", "x", "namespace: app") +
                           document("batch/v1", "Job", "user", "", pod("serviceAccountName: x"));
  CHECK(use_in(inventory_of(text)).has_value());
  CHECK(use_in(inventory_of(text, "app")).has_value());
  CHECK_FALSE(use_in(inventory_of(text, "other")).has_value());
}

TEST_CASE("a release is a namespace and a top-level chart") {
  struct Case {
    std::string_view first_source, first_ns, second_source, second_ns, default_ns;
    bool is_one_release;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"a/templates/x", "", "a/charts/db/templates/y", "", "", true},
           {"a/templates/x", "", "b/templates/x", "", "", false},
           {"a/templates/x", "one", "a/templates/x", "two", "", false},
           {"a/templates/x", "", "a/templates/y", "one", "", true},
           {"a/templates/x", "", "a/templates/y", "one", "one", true},
           {"a/templates/x", "", "a/templates/y", "one", "two", false},
           {"", "", "", "one", "", false},
       }) {
    const auto job = [](std::string_view name, std::string_view source, std::string_view ns) {
      return document("batch/v1", "Job", name,
                      fmt::format("namespace: '{}', annotations: {{helm.sh/hook: test, {}: '{}'}}",
                                  ns, kHelmFilenameKey, source),
                      pod());
    };
    const std::string text =
        job("a", c.first_source, c.first_ns) + job("b", c.second_source, c.second_ns);
    CAPTURE(text);
    CHECK((inventory_of(text, std::string(c.default_ns)).scopes.size() == 1) == c.is_one_release);
  }
}

TEST_CASE("a walk follows the bindings of a shared account once") {
  std::string text = workload("a") + workload("b");
  for (const char* name : {"x", "y", "z"}) {
    text += document("rbac.authorization.k8s.io/v1", "RoleBinding", name, "",
                     "subjects: [{kind: ServiceAccount, name: default}]");
  }
  const Inventory inventory = inventory_of(text);
  UseWalk walk(inventory);
  CHECK(walk.next(inventory.items[0]).size() == 4);
  CHECK(walk.next(inventory.items[1]).size() == 1);
}

TEST_CASE("a custom kind with a Pod template is a workload, whatever its name") {
  for (const char* kind : {"Rollout", "Service", "Secret"}) {
    const Inventory inventory =
        inventory_of(document("v1", "ServiceAccount", "x", hook("pre-install", "hook-succeeded")) +
                     document("example.com/v1", kind, "web", "", pod("serviceAccountName: x")));
    CHECK(inventory.items.front().role == Role::durable);
  }
}

TEST_CASE("a hook's role follows from its kind, its policy and its users") {
  const std::string job =
      document("batch/v1", "Job", "t", hook("pre-install"), pod("serviceAccountName: x"));
  const std::string web = document("apps/v1", "Deployment", "w", "", pod("serviceAccountName: x"));
  const auto role = [](std::string_view kind, const std::string& metadata,
                       const std::string& users = "") {
    return inventory_of(document("v1", kind, "x", metadata) + users).items.front().role;
  };
  const std::string cleaned = hook("pre-install", "hook-succeeded");
  CHECK(role("Pod", cleaned) == Role::task);
  CHECK(role("PersistentVolumeClaim", cleaned) == Role::durable);
  CHECK(role("PersistentVolumeClaim", hook("test")) == Role::support);
  CHECK(role("ServiceAccount", cleaned) == Role::support);
  CHECK(role("ServiceAccount", cleaned, web) == Role::durable);
  CHECK(role("ServiceAccount", hook("pre-install")) == Role::durable);
  CHECK(role("ServiceAccount", hook("pre-install"), job) == Role::support);
}

}  // namespace hookfilter
