#include "run/session.hpp"

#include <doctest/doctest.h>

#include <deque>

#include "manifest/parse.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;
using namespace std::chrono_literals;
using State = Readiness::State;

/// A cluster with one object, which is each of `answers` in turn and then stays the last.
struct Scripted final : Cluster, Clock, Progress {
  std::deque<std::string> answers;
  Duration time{};

  std::vector<NodePtr> get(const Steps& /*steps*/, Depth /*depth*/,
                           RetryPolicy time_limit) override {
    const std::string answer = answers.front();
    if (answers.size() > 1) {
      answers.pop_front();
    }
    using Cause = ClusterError::Cause;
    if (answer == "silence") {
      time += time_limit.value_or(5min);
      throw ClusterError(answer, Cause::silence);
    }
    if (answer == "outage" || answer == "forbidden") {
      throw ClusterError(answer, answer == "forbidden" ? Cause::refusal : Cause::other);
    }
    return {parse(answer).root};
  }
  std::vector<NodePtr> list_like(const Step& /*step*/) override { return {}; }
  bool lacks_namespace() override { return false; }
  void create_namespace() override {}
  std::vector<NodePtr> apply(std::span<const Manifest> /*manifests*/) override { return {}; }
  void learn_secrets_in(const std::string& /*ns*/) override {}
  void take_over(const Steps& /*steps*/) override {}
  void remove(const Steps& /*steps*/) override {}
  void restore_ttl(const Step& /*job*/) override {}
  std::vector<Manifest> suspects(std::span<const Manifest> /*manifests*/) override { return {}; }
  std::string error_for(const Manifest& /*manifest*/) override { return ""; }
  std::vector<NodePtr> results_of(std::span<const Manifest> /*manifests*/) override { return {}; }
  std::string log_tail(const Step& /*task*/) override { return "one\ntwo\n"; }
  std::string latest_events(const Node& /*live*/) override { return "no node fits"; }
  std::string hindrance(const Step& /*step*/, const Node& /*live*/) override { return ""; }
  [[nodiscard]] std::string redacted(std::string text) const override { return text; }

  Duration now() override { return time; }
  void sleep(Duration pause) override { time += pause; }

  void wave(const Step& /*step*/) override {}
  void stage(std::string_view /*title*/) override {}
  void hindered(const std::string& /*cause*/) override {}
  void act(Act /*act*/, const Steps& /*steps*/) override {}
  void waiting(const std::string& /*status*/) override {}
  void verdict(const Step& /*task*/, TestResult /*verdict*/) override {}

  void await_job() {
    const Inventory inventory = inventory_of(document("batch/v1", "Job", "a", hook("test")));
    const Step step = step_for(inventory.items.front(), Event::test, Phase::post);
    Session(*this, *this, *this, 5min, false).await_ready({&step});
  }
};

}  // namespace

TEST_CASE("a wait outlasts a restart, but not a lasting refusal, a failure or its time") {
  Scripted script;
  script.answers = {"{}", "outage", "forbidden",
                    "status: {conditions: [{type: Complete, status: 'True'}]}"};
  CHECK_NOTHROW(script.await_job());
  script.time = {};
  script.answers = {"forbidden"};
  CHECK_THROWS_WITH(script.await_job(), "forbidden");
  CHECK((script.time >= 20s && script.time < 22s));
  script.answers = {"status: {conditions: [{type: Failed, status: 'True', reason: Why}]}"};
  CHECK_THROWS_WITH(script.await_job(), "Job/a failed: Why\nthe end of its log:\n  one\n  two");

  script.time = {};
  script.answers = {"status: {active: 1}"};
  CHECK_THROWS_WITH(script.await_job(),
                    "timed out after 300s waiting for Job/a to complete (1 active, 0 failed)\n"
                    "its latest events:\n  no node fits");
  CHECK(script.time.count() == 300'000);

  script.time = {};
  script.answers = {"status: {active: 1}", "silence"};
  CHECK_THROWS_WITH(
      script.await_job(),
      "timed out after 300s waiting for Job/a to complete (1 active, 0 failed; then silence)");
  CHECK(script.time.count() == 300'000);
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
