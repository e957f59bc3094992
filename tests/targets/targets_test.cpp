#include <doctest/doctest.h>
#include <yaml-cpp/yaml.h>

#include <map>

#include "base/text.hpp"
#include "output/target_entry.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// A line for each document of the output: its name, and its annotations below `prefix`. It is read
/// with a parser that the program does not use.
std::string written(std::string input, std::string_view target, std::string_view prefix) {
  const Planned planned(std::move(input), target);
  const std::string stream =
      stream_text(render(outputs_for(planned.target, planned.plan, planned.options), 1));
  std::string lines;
  for (const YAML::Node& object : YAML::LoadAll(stream)) {
    std::map<std::string, std::string> annotations;
    for (const auto& entry : object["metadata"]["annotations"]) {
      annotations[entry.first.Scalar()] = entry.second.Scalar();
    }
    lines += object["metadata"]["name"].Scalar();
    for (const auto& [key, value] : annotations) {
      lines +=
          key.starts_with(prefix) ? fmt::format(" {}={}", key.substr(prefix.size()), value) : "";
    }
    lines += '\n';
  }
  return lines;
}

std::string two_tasks_and_a_database() {
  const std::string_view events = "post-install,post-upgrade";
  return task("second", events) + task("first", events, "", "helm.sh/hook-weight: '-1'") +
         task("third", events) + workload("db") + workload("web", "third");
}

}  // namespace

TEST_CASE("every target has a name of its own, and a form unless it is the runner") {
  for (const TargetEntry& target : targets()) {
    CHECK(&target_named(target.name) == &target);
    CHECK((target.express == nullptr) == (target.name == "apply"));
  }
}

TEST_CASE("plain output has a wave outside main, and a bundle on each former hook") {
  CHECK(written(document("v1", "Namespace", "ns") + task("after", "post-install") +
                    workload("web") + task("before", "pre-install"),
                "plain", "hookfilter/") ==
        "ns wave=-2\nbefore hook=pre-install wave=-1\nweb\nafter hook=post-install wave=1\n");
}

TEST_CASE("for Argo CD, other hooks fit around the one that the author has numbered") {
  const std::string text =
      task("a", "pre-install,pre-upgrade", "", "argocd.argoproj.io/sync-wave: '1'") +
      task("b", "pre-install,pre-upgrade", "", "helm.sh/hook-weight: '5'") +
      task("c", "pre-install,pre-upgrade");
  CHECK(written(text, "argocd", "argocd.argoproj.io/sync-") == "c wave=0\na wave=1\nb wave=2\n");
}

TEST_CASE("for Argo CD, a numbered hook that must become a Sync hook stays before main") {
  const std::string text = task("a", "pre-install,pre-upgrade", "serviceAccountName: x",
                                "argocd.argoproj.io/sync-wave: '1'") +
                           document("v1", "ServiceAccount", "x");
  CHECK(written(text, "argocd", "argocd.argoproj.io/") ==
        "x sync-options=PruneLast=true sync-wave=-2\n"
        "a hook=Sync hook-delete-policy=BeforeHookCreation sync-wave=-1\n");
}

TEST_CASE("for Argo CD, the support of an author's own PreSync hook still comes before it") {
  const auto phases = [](const std::string& own) {
    return written(task("a", "pre-install,pre-upgrade", "serviceAccountName: x") +
                       document("v1", "ServiceAccount", "x") +
                       document("v1", "ServiceAccount", "y", hook("pre-install,pre-upgrade")) +
                       task("z", "pre-install,pre-upgrade", "serviceAccountName: y",
                            "argocd.argoproj.io/hook: '" + own + "'"),
                   "argocd", "argocd.argoproj.io/");
  };
  CHECK(contains(phases("PreSync,SyncFail"), "y hook=PreSync"));
  CHECK(phases("PreSync").ends_with(
      "y hook=Sync hook-delete-policy=BeforeHookCreation sync-wave=-2\n"
      "z hook=Sync hook-delete-policy=BeforeHookCreation sync-wave=-1\n"));
}

TEST_CASE("for kapp, each task of main names the group of every earlier one") {
  const std::string first = "task-" + digest("/Job/first");
  const std::string second = "task-" + digest("/Job/second");
  const auto rule = [](const std::string& group) {
    return fmt::format(" {0}=upsert after upserting hookfilter/{0}", group);
  };
  CHECK(written(two_tasks_and_a_database(), "kapp", "kapp.k14s.io/change-group.hookfilter-") ==
        fmt::format("db\nweb\nfirst task=hookfilter/{}\nsecond task=hookfilter/{}\nthird\n", first,
                    second));
  CHECK(written(two_tasks_and_a_database(), "kapp", "kapp.k14s.io/change-rule.hookfilter-") ==
        fmt::format("db\nweb\nfirst\nsecond{}\nthird{}{}\n", rule(first),
                    rule(std::min(first, second)), rule(std::max(first, second))));
}

TEST_CASE("for Flux, each lifetime has its annotations") {
  const std::string text =
      task("always", "pre-install,pre-upgrade") + task("once", "pre-install") +
      document("v1", "PersistentVolumeClaim", "data", hook("pre-install,pre-upgrade")) +
      workload("web");
  CHECK(written(text, "flux", "kustomize.toolkit.fluxcd.io/") ==
        "always force=enabled\nonce force=enabled prune=disabled ssa=IfNotPresent\ndata "
        "prune=disabled\nweb\n");
}

TEST_CASE("for Helm, only a task that moves stops being a hook") {
  const std::string output = written(
      task("init", "post-install,post-upgrade") + task("later", "post-install") + workload("web"),
      "helm", "helm.sh/");
  CHECK(output.starts_with("init-"));
  CHECK(output.substr(output.find('\n')) == "\nlater hook=post-install\nweb\n");
}

TEST_CASE(
    "the operator does not wait for workloads, so nothing moves; and it needs a slot for each "
    "task") {
  CHECK(written(two_tasks_and_a_database(), "cso", "hookfilter/wave") ==
        "db\nweb\nfirst-9d0ff394 =1\nsecond-ab14a70f =2\nthird-6761cb70 =3\n");
  const Planned planned(two_tasks_and_a_database(), "cso", Event::install, {.slots = 2});
  CHECK_THROWS_WITH(std::ignore = outputs_for(planned.target, planned.plan, planned.options),
                    doctest::Contains(": --slots 3"));
}

}  // namespace hookfilter
