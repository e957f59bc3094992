#include "plan/verify.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// What is unmet once the named objects have been put in these waves by hand.
std::string unmet(std::string text, const std::map<std::string, Wave>& waves = {},
                  Event event = Event::install, const Target& target = {}) {
  constexpr std::array kFaults{"late", "circle", "race", "overtaken", "misplaced"};
  Draft draft(std::move(text), event, target);
  for (Step& step : draft.plan.steps) {
    if (const auto wave = waves.find(step.name()); wave != waves.end()) {
      step.wave = wave->second;
      step.phase = step.wave == 0 ? Phase::main : step.wave < 0 ? Phase::pre : Phase::post;
    }
  }
  list_steps(draft.plan);
  const std::vector<Step*> steps = steps_by_id(draft.plan);
  std::vector<std::string> lines;
  for (const Unmet& one : verify(draft.plan, draft.requirements).unmet) {
    std::string& line = lines.emplace_back(kFaults.at(static_cast<std::size_t>(one.fault)));
    for (const StepId id : one.steps) {
      line += " " + steps[id]->name();
    }
  }
  std::ranges::sort(lines);
  return join(lines, ", ");
}

}  // namespace

TEST_CASE("a need is met in the user's wave or an earlier one") {
  const std::string text = document("v1", "ServiceAccount", "sa") +
                           task("a", "pre-install,pre-upgrade", "serviceAccountName: sa");
  CHECK(unmet(text) == "late a sa");
  CHECK(unmet(text, {{"sa", -1}}).empty());
  CHECK(unmet(text, {}, Event::upgrade).empty());
  CHECK(unmet(text, {}, Event::sync) == "late a sa");
}

TEST_CASE("a workload hangs on a later task only under a target that waits for it") {
  const std::string text = workload("web", "a") + task("a", "post-install");
  CHECK(unmet(text) == "late web a");
  CHECK(unmet(text, {{"a", 0}}).empty());
  CHECK(unmet(text, {}, Event::install, {.waits_for_workloads = false}).empty());
}

TEST_CASE("a move that leaves a need behind is found, with its chain") {
  const std::string text =
      task("a", "pre-install") + document("rbac.authorization.k8s.io/v1", "Role", "role") +
      document("rbac.authorization.k8s.io/v1", "RoleBinding", "grant", "",
               "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: role}, subjects: "
               "[{kind: ServiceAccount, name: default}]");
  CHECK(unmet(text, {{"grant", -2}}) == "late a grant role");
}

TEST_CASE("a circle is unmet in every order") {
  const std::string text =
      server("api", "initContainers: [{args: [job, a]}]") +
      task("a", "post-install", "initContainers: [{args: [curl, 'http://api-svc']}]");
  for (const Wave wave : {-1, 0, 1}) {
    CHECK(unmet(text, {{"a", wave}}) == "circle api a");
  }
}

TEST_CASE("two tasks of one wave race, unless the target runs one at a time") {
  const std::string text = task("a", "post-install") + task("b", "post-install");
  CHECK(unmet(text).empty());
  CHECK(unmet(text, {{"b", 1}}) == "race a b");
  CHECK(unmet(text, {{"b", 1}}, Event::install, {.ordering = Ordering::sequence}).empty());
}

TEST_CASE("a webhook refuses what follows it until its backend is ready") {
  const std::string text =
      server("op") + webhook("check", "op") + document("example.com/v1", "Ant", "ant");
  CHECK(unmet(text, {{"check", 1}, {"ant", 1}}) == "late ant check");
  CHECK(unmet(text, {{"check", 1}, {"ant", 2}}).empty());
  CHECK(unmet(text, {{"check", 1}}).empty());
}

TEST_CASE("a sync is played as an upgrade too") {
  CHECK(unmet(task("a", "post-install,pre-upgrade"), {}, Event::sync) == "misplaced a");
}

}  // namespace hookfilter
