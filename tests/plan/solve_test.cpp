#include "plan/solve.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

/// Each wave with its names, sorted.
std::string solved(std::string text, Event event = Event::install) {
  Draft draft(std::move(text), event);
  solve(draft.plan, draft.requirements);
  std::vector<std::string> waves;
  for (const auto wave : waves_of(draft.plan.steps)) {
    std::vector<std::string> names;
    std::ranges::transform(wave, std::back_inserter(names), &Step::name);
    std::ranges::sort(names);
    waves.push_back(fmt::format("{}: {}", wave.front().wave, join(names, " ")));
  }
  return join(waves, " | ");
}

constexpr std::string_view kCallsApi = "initContainers: [{args: [curl, 'http://api-svc']}]";

}  // namespace

TEST_CASE("what Helm's order meets does not move") {
  CHECK(solved(server("api") + task("a", "post-install", kCallsApi)) == "0: api api-svc | 1: a");
}

TEST_CASE("what a moved object needs goes with it, to any depth, in any order of the input") {
  std::vector<std::string> parts{
      task("a", "pre-install", kCallsApi),
      server("api", "initContainers: [{args: [curl, 'http://auth-svc']}]"),
      server("auth", "serviceAccountName: sa"), document("v1", "ServiceAccount", "sa"),
      workload("web")};
  std::ranges::sort(parts);
  std::set<std::string> results{solved(join(parts, ""))};
  while (std::ranges::next_permutation(parts).found) {
    results.insert(solved(join(parts, "")));
  }
  CHECK(results ==
        std::set<std::string>{"-3: sa | -2: api api-svc auth auth-svc | -1: a | 0: web"});
}

TEST_CASE("an upgrade leaves the ordinary objects behind its pre task, and a sync cannot") {
  const std::string text =
      document("v1", "ServiceAccount", "sa") + task("a", "pre-upgrade", "serviceAccountName: sa");
  CHECK(solved(text, Event::upgrade) == "-1: a | 0: sa");
  CHECK(solved(text, Event::sync) == "-2: sa | -1: a");
}

TEST_CASE("a resource waits for its webhook's backend, and not for the rest of main") {
  const std::string text =
      server("op") + webhook("check", "op") + document("example.com/v1", "Ant", "ant");
  CHECK(solved(text) == "0: op op-svc | 1: check | 2: ant");
  CHECK(solved(text + workload("web")) == "-2: op op-svc | -1: check | 0: ant web");
}

TEST_CASE("steps that wait for each other share a wave") {
  CHECK(solved(server("api", "initContainers: [{args: [job, a]}]") +
               task("a", "post-install", kCallsApi)) == "0: a api api-svc");
}

TEST_CASE("a need of the user's overrules a guess") {
  CHECK(solved(workload("web") + task("db-migrate", "post-install")) == "0: db-migrate web");
  CHECK(solved(workload("web") +
               task("db-migrate", "post-install", "", "hookfilter/needs: Deployment/web")) ==
        "0: web | 1: db-migrate");
}

}  // namespace hookfilter
