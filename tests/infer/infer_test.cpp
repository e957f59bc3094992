#include "infer/infer.hpp"

#include <doctest/doctest.h>

#include <set>

#include "base/text.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

void add_members(const Dependencies& found, const Party& party, std::set<std::string>& names) {
  if (!party.group) {
    names.insert(party.item->object.name);
  }
  for (const Dependency& one : found.all) {
    if (party.group && one.user.group == party.group) {
      add_members(found, one.needed, names);
    }
  }
}

/// Each dependency that can move something, sorted, with the members in place of a group.
std::string inferred(std::string text) {
  const Inventory inventory = inventory_of(std::move(text), "default");
  std::set<std::string> lines;
  for (const Dependency& one : inventory.dependencies.all) {
    std::set<std::string> names;
    add_members(inventory.dependencies, one.needed, names);
    if (!one.user.group && one.strength > Strength::habit) {
      lines.insert(fmt::format("{} > {} [{}{}]", one.user.item->object.name,
                               join(std::vector(names.begin(), names.end()), "+"), one.rule,
                               one.strength == Strength::guess ? "?" : ""));
    }
  }
  return join(std::vector(lines.begin(), lines.end()), ", ");
}

std::string running(std::string_view script) {
  return fmt::format("initContainers: [{{name: c, args: [sh, -c, '{}']}}]", script);
}

}  // namespace

TEST_CASE("a reference is a dependency, whether or not Helm's order meets it") {
  const std::string account = document("v1", "ServiceAccount", "sa");
  for (const char* events : {"pre-install", "post-install"}) {
    CHECK(inferred(account + task("a", events, "serviceAccountName: sa")) ==
          "a > sa [late-dependency]");
  }
  CHECK(inferred(document("v1", "Secret", "s") +
                 task("a", "pre-install", "volumes: [{secret: {secretName: s, optional: true}}]"))
            .empty());
}

TEST_CASE("a Pod needs the bindings of its account") {
  CHECK(inferred(task("a", "pre-install") +
                 document("rbac.authorization.k8s.io/v1", "RoleBinding", "grant", "",
                          "subjects: [{kind: ServiceAccount, name: default}]")) ==
        "a > grant [late-dependency]");
}

TEST_CASE("a call needs the Service and its workloads") {
  CHECK(inferred(server("api") + task("a", "pre-install", running("curl http://api-svc"))) ==
        "a > api+api-svc [late-service]");
  CHECK(inferred(server("api") + task("a", "pre-install", running("echo http://api-svc"))).empty());
}

TEST_CASE("a wait is seen, and a name is only a guess") {
  CHECK(inferred(workload("web", "load") + task("load", "post-install")) ==
        "web > load [wait-deadlock]");
  CHECK(inferred(workload("web") + task("db-migrate", "post-install")) ==
        "web > db-migrate [wait-deadlock?]");
  CHECK(inferred(workload("web") + task("load", "post-install")).empty());
}

TEST_CASE("kubectl needs what it waits for, unless the script expects it to be absent") {
  const auto with = [](std::string_view script) {
    return inferred(workload("web") + task("a", "pre-install", running(script)));
  };
  CHECK(with("kubectl rollout status deploy/web") == "a > web [late-service]");
  CHECK(with("kubectl rollout status deploy/web || true").empty());
}

TEST_CASE("a resource needs its webhook, and that its backend") {
  CHECK(
      inferred(server("op") + webhook("check", "op") + document("example.com/v1", "Ant", "ant")) ==
      "ant > check [early-webhook?], check > op+op-svc [early-webhook?], check > op+op-svc "
      "[early-webhook]");
}

TEST_CASE("N webhooks over N resources take dependencies in proportion to N") {
  const auto count = [](int size) {
    std::string text = server("op");
    for (int i = 0; i < size; ++i) {
      text += webhook(fmt::format("check{}", i), "op") +
              document("example.com/v1", "Ant", fmt::format("ant{}", i));
    }
    return inventory_of(text, "default").dependencies.all.size();
  };
  CHECK(count(30) - count(20) == count(20) - count(10));
}

TEST_CASE("a resource needs the task that creates its CRD") {
  CHECK(inferred(document("example.com/v1", "Ant", "ant") +
                 task("a", "post-install", running("kubectl create crd ants.example.com"))) ==
        "ant > a [late-crd?]");
}

TEST_CASE("a custom resource needs what its spec names by kind and name") {
  CHECK(inferred(document("cert-manager.io/v1", "Certificate", "cert", "",
                          "spec: {issuerRef: {kind: Vault, name: ca}}") +
                 document("example.com/v1", "Vault", "ca")) == "cert > ca [late-dependency?]");
}

}  // namespace hookfilter
