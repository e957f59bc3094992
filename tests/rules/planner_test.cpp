#include "rules/planner.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "base/text.hpp"
#include "rules/rule.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// The waves, and then the rule of each warning that is left for the user.
std::string picture(const Plan& plan) {
  std::vector<std::string> parts;
  parts.reserve(plan.steps.size() + plan.findings.size());
  for (const Step& step : plan.steps) {
    parts.push_back(fmt::format("{} {}", step.wave, step.object().name));
  }
  for (const Finding& finding : plan.findings) {
    if (finding.is_open()) {
      parts.push_back(fmt::format("[{}]", finding.rule));
    }
  }
  return join(parts, ", ");
}

std::string picture(std::string text, std::string_view target) {
  return picture(Planned(std::move(text), target).plan);
}

std::string sync_wave(int wave) { return fmt::format("argocd.argoproj.io/sync-wave: '{}'", wave); }

constexpr std::string_view kPost = "post-install,post-upgrade";

}  // namespace

TEST_CASE("every rule has a name of its own, an explanation, a repair and a fix") {
  for (const Rule& rule : rules()) {
    CAPTURE(std::string(rule.name));
    CHECK(std::ranges::count(rules(), rule.name, &Rule::name) == 1);
    CHECK((rule.explanation.ends_with('.') && rule.repair.ends_with('.') && !rule.fixes.empty()));
  }
}

TEST_CASE("support that is cleaned up after each phase comes before the task of each") {
  const std::string uses = pod("serviceAccountName: z");
  const Inventory inventory = inventory_of(
      document("v1", "ServiceAccount", "z", hook("post-install", "hook-succeeded")) +
      document("batch/v1", "Job", "a", hook("pre-install"), uses) +
      document("batch/v1", "Job", "b", hook("post-install"), uses) +
      document("batch/v1", "Job", "c", hook("post-install"), uses) +
      document("batch/v1", "Job", "d", hook("post-install"), uses) + workload("web", "c"));
  CHECK(picture(make_plan(inventory, {})) == "-3 z, -2 a, -1 b, 0 web, 0 c, 1 d");
  CHECK(picture(make_plan(inventory, {.target = {.delivery = Delivery::by_phase,
                                                 .ordering = Ordering::sequence}})) ==
        "-2 z, -1 a, 0 web, 0 z, 0 b, 0 c, 1 z, 1 d");
}

TEST_CASE("an earlier task goes ahead of main only if nothing there could be what it calls") {
  const std::string tasks = task("a", kPost) + task("b", kPost) + workload("web", "b");
  const std::string rbac = document("rbac.authorization.k8s.io/v1", "RoleBinding", "x", "",
                                    "subjects: [{kind: ServiceAccount, name: default}]");
  CHECK(picture(tasks, "plain") == "-1 a, 0 web, 0 b");
  CHECK(picture(tasks, "helm") == "-1 a, 0 web, 0 b");
  CHECK(picture(tasks + document("v1", "Service", "x", "", "spec: {selector: {a: b}}"), "plain") ==
        "-1 a, 0 x, 0 web, 0 b");
  CHECK(picture(tasks + workload("x", "a"), "plain") == "-1 a, 0 web, 0 x, 0 b");
  CHECK(picture(tasks + rbac, "plain") == "-2 x, -1 a, 0 web, 0 b");

  CHECK(picture(tasks + workload("db"), "plain") == "0 db, 1 a, 2 web, 2 b");
  CHECK(picture(tasks + document("v1", "Service", "x"), "plain") == "0 x, 1 a, 2 web, 2 b");
  CHECK(picture(tasks + document("example.com/v1", "Database", "x"), "plain") ==
        "0 x, 1 a, 2 web, 2 b");
  CHECK(picture(tasks + workload("db"), "kapp") == "0 web, 0 db, 0 a, 0 b");
  CHECK(picture(tasks + workload("db"), "helm") == "0 web, 0 db, 0 a, 0 b, [lost-order]");
}

TEST_CASE("a hook workload that Helm starts before a moved task goes along") {
  CHECK(picture(workload("db", "", hook(kPost)) + task("init", kPost) + workload("web", "init"),
                "argocd") == "0 db, 0 init, 1 web");
}

TEST_CASE("the first sync does not wait for a task that Helm runs only at an upgrade") {
  const std::string text = task("a", "post-upgrade") + task("b", kPost) + workload("web", "b");
  CHECK(picture(text, "kapp") == "0 web, 0 b, 1 a, [lost-order]");
  CHECK(picture(Planned(text, "kapp", Event::upgrade).plan) == "0 web, 0 a, 0 b");
  CHECK(picture(text, "helm") == "0 web, 0 b, [lost-order]");
}

TEST_CASE("a lost order names each task that an upgrade-only one may run beside") {
  const Planned planned(task("a", "post-upgrade") + task("b", kPost) + task("c", kPost) +
                            task("d", kPost) + workload("web", "d"),
                        "kapp", Event::sync);
  const auto lost = std::ranges::find(planned.plan.findings, "lost-order", &Finding::rule);
  REQUIRE(lost != planned.plan.findings.end());
  CHECK(lost->item->object.name == "d");
  CHECK(lost->evidence.at(0).starts_with("Helm runs Job/a, then Job/b, then Job/c, then"));
}

TEST_CASE("moved tasks use the room between an author's waves") {
  const auto text = [](int db, int web) {
    return workload("db", "", fmt::format("annotations: {{{}}}", sync_wave(db))) +
           task("a", kPost) + task("b", kPost) +
           workload("web", "b", fmt::format("annotations: {{{}}}", sync_wave(web)));
  };
  CHECK(picture(text(1, 2), "argocd") == "1 db, 1 a, 2 web, 2 b");
  CHECK(picture(text(2, 2), "argocd") == "2 db, 2 web, 2 a, 2 b, [lost-order]");
  CHECK(picture(text(3, 2), "argocd") ==
        "2 web, 2 a, 2 b, 3 db, [lost-order], [lost-order], [lost-order]");
  CHECK(picture(text(1, 2), "plain") == "0 db, 1 a, 2 web, 2 b");
}

TEST_CASE("under Helm a task that runs with main stays a hook only for its other phases") {
  const Planned planned(task("a", "post-install,post-upgrade,pre-delete") + workload("web", "a"),
                        "helm");
  REQUIRE(planned.plan.deferred.size() == 1);
  CHECK(name_of(planned.plan.deferred.front().bundle()) == "pre-delete");
}

TEST_CASE("under Helm a hook of the upgrade stays a hook when a task in main needs it") {
  const Planned planned(document("v1", "ServiceAccount", "late", hook("post-upgrade")) +
                            document("batch/v1", "Job", "a", "annotations: {hookfilter/hook: main}",
                                     pod("serviceAccountName: late")),
                        "helm");
  CHECK(planned.plan.omitted.empty());
  CHECK(contains(picture(planned.plan), "[late-dependency]"));
}

TEST_CASE("a hook workload and its claim are listed alike by the first and the second pass") {
  const auto text = [](std::string_view metadata) {
    return document("v1", "PersistentVolumeClaim", "z", metadata) +
           document("apps/v1", "Deployment", "a", metadata,
                    pod("volumes: [{persistentVolumeClaim: {claimName: z}}]"));
  };
  CHECK(picture(text(hook("pre-install")), "plain") == "-1 a, -1 z");
  CHECK(picture(text("annotations: {hookfilter/hook: pre-install, hookfilter/wave: '-1'}"),
                "plain") == "-1 a, -1 z");
}

TEST_CASE("a post hook replaces its ordinary twin where Helm leaves it in place") {
  const auto text = [](std::string_view policy) {
    return document("v1", "ConfigMap", "x", "", "data: {a: first}") +
           document("v1", "ConfigMap", "x", hook(kPost, policy), "data: {a: last}");
  };
  const auto kept = [](std::string input) {
    const Planned planned(std::move(input), "argocd");
    const Step& step = planned.plan.steps.front();
    CHECK(step.lifetime == Lifetime::release);
    return fmt::format("{} {}", step.wave, contains(step.object().text, "last") ? "last" : "first");
  };
  CHECK(kept(text("before-hook-creation")) == "1 last");
  CHECK(kept(text("hook-succeeded")) == "0 first");
  CHECK(kept(text("before-hook-creation") + document("apps/v1", "Deployment", "web", "",
                                                     pod("volumes: [{configMap: {name: x}}]"))) ==
        "0 last");
}

}  // namespace hookfilter
