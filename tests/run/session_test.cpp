#include "run/session.hpp"

#include <doctest/doctest.h>

#include "run/fake_cluster.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;
using namespace std::chrono_literals;
using State = Readiness::State;

using ErrorReason = ApiError::Reason;

constexpr const char* kComplete = "status: {conditions: [{type: Complete, status: 'True'}]}";

/// A run of some ordinary objects or hooks against a fake.
struct FakeRun {
  explicit FakeRun(std::string text) : inventory(inventory_of(std::move(text))) {
    for (const Item& item : inventory.items) {
      steps.emplace_back(step_for(item, Event::install, Phase::main)).id = manifests.size();
      manifests.push_back({&steps.back()});
    }
  }

  void apply() { cluster.session(inventory).apply(manifests); }
  void await() { cluster.session(inventory).await_ready(steps_of(manifests)); }
  /// Refuses the next `count` requests that have this verb.
  void refuse(ApiRequest::Verb verb, ErrorReason reason, int count) {
    cluster.intercept = [=](const ApiRequest& request) mutable {
      return request.verb == verb && count-- > 0 ? std::optional(FakeCluster::refusal(reason))
                                                 : std::nullopt;
    };
  }

  Inventory inventory;
  std::deque<Step> steps;
  std::vector<Manifest> manifests;
  FakeCluster cluster;
};

}  // namespace

TEST_CASE("a wait outlasts a restart, but not a lasting refusal, a failure or its time") {
  FakeRun run(document("batch/v1", "Job", "a", hook("test")));
  run.cluster.objects["Job/a"] = parse("status: {active: 1}").root;
  SUBCASE("a restart") {
    run.refuse(ApiRequest::Verb::get, ErrorReason::unreachable, 100);
    run.cluster.changes = {kComplete};
    CHECK_NOTHROW(run.await());
  }
  SUBCASE("a refusal") {
    run.refuse(ApiRequest::Verb::get, ErrorReason::forbidden, 100);
    CHECK_THROWS_WITH(run.await(), "cannot read Job/a: refused");
    CHECK(run.cluster.time == 20s);
  }
  SUBCASE("a failure") {
    run.cluster.changes = {"status: {conditions: [{type: Failed, status: 'True', reason: Why}]}"};
    CHECK_THROWS_WITH(run.await(), "Job/a failed: Why");
  }
  SUBCASE("its time") {
    CHECK_THROWS_WITH(run.await(),
                      "timed out after 300s waiting for Job/a to complete (1 active, 0 failed)");
    CHECK(run.cluster.time == 5min);
  }
}

TEST_CASE("a wait sees the failure of an object that it does not watch") {
  FakeRun run(document("batch/v1", "Job", "a") + document("batch/v1", "Job", "b"));
  run.cluster.objects = {{"Job/a", parse("{}").root}, {"Job/b", parse("{}").root}};
  run.cluster.intercept = [&](const ApiRequest& request) {
    return request.address.name == "b" && run.cluster.time > 1s
               ? std::optional(FakeCluster::refusal(ErrorReason::not_found))
               : std::nullopt;
  };
  CHECK_THROWS_WITH(run.await(), doctest::Contains("Job/b failed: it was deleted"));
  CHECK(run.cluster.time < 5s);
}

TEST_CASE("ordinary objects of one kind go side by side, and a refusal stops what follows") {
  FakeRun run(document("v1", "Secret", "a") + document("v1", "ConfigMap", "b") +
              document("v1", "ConfigMap", "c") + document("v1", "ConfigMap", "d", hook("test")));
  SUBCASE("all are taken") {
    run.apply();
    CHECK(run.cluster.writes == std::vector<std::string>{"apply Secret/a",
                                                         "apply ConfigMap/b ConfigMap/c",
                                                         "apply ConfigMap/d"});
  }
  SUBCASE("the first is refused") {
    run.refuse(ApiRequest::Verb::apply, ErrorReason::denied, 1);
    CHECK_THROWS_WITH(run.apply(), "Secret/a is refused: refused");
    CHECK(run.cluster.writes.empty());
  }
}

TEST_CASE("an object is replaced only if the server would create it") {
  FakeRun run(document("batch/v1", "Job", "a"));
  run.cluster.objects["Job/a"] = parse("{}").root;
  run.manifests.front().is_replaceable = true;
  SUBCASE("only the update is invalid") {
    run.refuse(ApiRequest::Verb::apply, ErrorReason::invalid, 1);
    run.apply();
    CHECK(run.cluster.writes == std::vector<std::string>{"delete Job/a", "apply Job/a"});
  }
  SUBCASE("the manifest is invalid") {
    run.cluster.intercept = [](const ApiRequest& /*request*/) {
      return FakeCluster::refusal(ErrorReason::invalid);
    };
    CHECK_THROWS_AS(run.apply(), Stopped);
    CHECK(run.cluster.writes.empty());
  }
}

TEST_CASE("a webhook that does not answer yet is tried again, if the plan expects that") {
  FakeRun run(document("v1", "ConfigMap", "a"));
  run.refuse(ApiRequest::Verb::apply, ErrorReason::internal, 3);
  CHECK_THROWS_AS(run.apply(), Stopped);
  run.manifests.front().is_retried = true;
  run.apply();
  CHECK(run.cluster.time == 2s);
}

TEST_CASE("a workload is ready once the Pods of its latest version are") {
  struct Case {
    std::string_view kind;
    std::string_view live;
    State want;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"Deployment", "status: {replicas: 1, updatedReplicas: 1, availableReplicas: 1}",
            State::done},
           {"Deployment", "status: {replicas: 2, updatedReplicas: 1, availableReplicas: 1}",
            State::pending},
           {"Deployment",
            "{metadata: {generation: 2}, spec: {replicas: 0}, status: {observedGeneration: 1}}",
            State::pending},
           {"Deployment", "spec: {replicas: 0}", State::done},
           {"StatefulSet", "status: {readyReplicas: 1}", State::pending},
           {"StatefulSet", "{spec: {updateStrategy: {type: OnDelete}}, status: {readyReplicas: 1}}",
            State::done},
           {"DaemonSet",
            "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 1}",
            State::pending},
           {"DaemonSet",
            "status: {desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberReady: 2}",
            State::done},
       }) {
    CAPTURE(std::string(c.live));
    const Inventory inventory = inventory_of(document("apps/v1", c.kind, "a"));
    const Step step = step_for(inventory.items.front(), Event::install, Phase::main);
    CHECK(readiness(step, parse(c.live).root.get()).state == c.want);
  }
}

}  // namespace hookfilter
