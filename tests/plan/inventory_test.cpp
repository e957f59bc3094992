#include "plan/inventory.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// The use of the input's first object by its last, or nullptr.
const Use* use_in(const Inventory& inventory) {
  const std::vector<Use>& uses = inventory.items.back().uses;
  const auto found = std::ranges::find(uses, inventory.items.front().identity, &Use::identity);
  return found == uses.end() ? nullptr : &*found;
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
    const Use* use = use_in(inventory);
    CHECK((use != nullptr && use->optional == c.optional));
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
  const Use* use = use_in(inventory);
  CHECK((use != nullptr && use->granted));
}

TEST_CASE(
    "a reference crosses into a named namespace only if the default one is unknown or the same") {
  const std::string text = document("v1", "ServiceAccount", "x", "namespace: app") +
                           document("batch/v1", "Job", "user", "", pod("serviceAccountName: x"));
  CHECK(use_in(inventory_of(text)) != nullptr);
  CHECK(use_in(inventory_of(text, "app")) != nullptr);
  CHECK(use_in(inventory_of(text, "other")) == nullptr);
}

TEST_CASE("a hook's role follows from its kind, its policy and its users") {
  const std::string task =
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
  CHECK(role("ServiceAccount", hook("pre-install"), task) == Role::support);
}

}  // namespace hookfilter
