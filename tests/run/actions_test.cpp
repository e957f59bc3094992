#include "run/actions.hpp"

#include <doctest/doctest.h>

#include <array>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// The actions of a run on a cluster that has the objects with these names.
std::string script_of(std::string text, Event event, WorkloadWait wait,
                      const std::vector<std::string>& existing = {}) {
  constexpr std::array kWords{"take over",   "adopt",       "apply",   "keep",
                              "skip",        "delete",      "await",   "await need",
                              "await ready", "restore TTL", "clean up"};
  const Planned planned(std::move(text), "apply", event, {.wait = wait});
  Survey survey;
  for (const Item& item : planned.inventory.items) {
    if (holds(existing, item.object.name)) {
      survey.live[item.identity] = parse("{}").root;
    }
  }
  std::vector<std::string> lines;
  for (const Action& action : actions_for(planned.plan, survey, wait)) {
    lines.emplace_back(kWords.at(static_cast<std::size_t>(action.kind)));
    for (const Step* step : action.steps) {
      lines.back() += " " + step->name();
    }
  }
  return join(lines, "; ");
}

}  // namespace

TEST_CASE("a task gets a call of its own, and spent hooks go last first when their phase ends") {
  const std::string spent = hook("pre-install", "before-hook-creation,hook-succeeded");
  const std::string text = document("v1", "ConfigMap", "a", spent) +
                           document("v1", "ConfigMap", "b", spent) +
                           document("batch/v1", "Job", "c", spent, pod()) + workload("web");
  CHECK(script_of(text, Event::install, WorkloadWait::never) ==
        "apply a b; apply c; await c; clean up c b a; apply web");
  CHECK(script_of(text, Event::install, WorkloadWait::never, {"b", "c"}) ==
        "apply a; delete b; apply b; delete c; apply c; await c; clean up c b a; apply web");
}

TEST_CASE("the tasks that workloads wait for run in Helm's order before the wait") {
  const std::string text = task("z", "post-install", "", "helm.sh/hook-weight: '-1'") +
                           task("a", "post-install") + task("b", "post-install") +
                           workload("web", "a");
  CHECK(script_of(text, Event::install, WorkloadWait::before_post) ==
        "apply web; apply z; await z; apply a; await a; await ready web; apply b; await b");
  CHECK(script_of(text, Event::install, WorkloadWait::after_post) ==
        "apply web; apply z; await z; apply a; await a; apply b; await b; await ready web");
}

TEST_CASE("an ordinary object that a pre task needs is created ahead, but updated with main") {
  const std::string text = task("a", "pre-upgrade", "serviceAccountName: x") +
                           document("v1", "ServiceAccount", "x") + workload("web");
  CHECK(script_of(text, Event::upgrade, WorkloadWait::never) ==
        "apply x; apply a; await a; apply web");
  CHECK(script_of(text, Event::upgrade, WorkloadWait::never, {"x"}) ==
        "apply a; await a; apply x web");
}

TEST_CASE("a CRD of the templates is updated after the pre hooks, or for its first resource") {
  const std::string crd = document("apiextensions.k8s.io/v1", "CustomResourceDefinition", "ants",
                                   "", "spec: {group: example.com, names: {kind: Ant}}");
  const std::string rest = task("a", "pre-upgrade") + workload("web");
  const auto upgrade = [](const std::string& text, const std::vector<std::string>& existing) {
    return script_of(text, Event::upgrade, WorkloadWait::never, existing);
  };
  CHECK(upgrade(crd + rest, {}) == "apply ants; apply a; await a; apply web");
  CHECK(upgrade(crd + rest, {"ants"}) == "apply a; await a; apply ants; apply web");
  CHECK(upgrade("# Source: app/crds/ants.yaml\n" + crd + rest, {"ants"}) ==
        "apply ants; apply a; await a; apply web");
  CHECK(upgrade(crd + rest + document("example.com/v1", "Ant", "z", hook("pre-upgrade")),
                {"ants"}) == "apply a; await a; apply ants; apply z; apply web");
}

TEST_CASE("a Job gets its TTL once nothing can still be looking for it") {
  const std::string text =
      document("batch/v1", "Job", "a", hook("post-install"), "spec: {ttlSecondsAfterFinished: 0}") +
      workload("web");
  CHECK(script_of(text, Event::install, WorkloadWait::never) ==
        "apply web; apply a; await a; restore TTL a");
  CHECK(script_of(text, Event::install, WorkloadWait::after_post) ==
        "apply web; apply a; await a; await ready web; restore TTL a");
}

TEST_CASE("a delete hook leaves the installed object of the same name to main") {
  const std::string text = document("v1", "ServiceAccount", "x") +
                           document("v1", "ServiceAccount", "x", hook("pre-delete")) +
                           task("a", "pre-delete", "serviceAccountName: x") + workload("web");
  CHECK(script_of(text, Event::remove, WorkloadWait::never, {"x", "web"}) ==
        "keep x; apply a; await a; delete web x");
}

}  // namespace hookfilter
