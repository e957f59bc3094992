#include "rules/planner.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "base/text.hpp"
#include "rules/rule.hpp"
#include "support.hpp"

namespace hookfilter {
namespace {

using namespace test;

std::string picture(const Inventory& inventory, const Consumer& consumer) {
  std::vector<std::string> lines;
  for (const Step& step : make_plan(inventory, {.consumer = consumer}).steps) {
    lines.push_back(fmt::format("{} {}", step.wave, step.label()));
  }
  return join(lines, ", ");
}

}  // namespace

TEST_CASE("every rule has a name of its own, an explanation, a repair and a fix") {
  for (const Rule& rule : rules()) {
    CAPTURE(std::string(rule.name));
    CHECK(std::ranges::count(rules(), rule.name, &Rule::name) == 1);
    CHECK(
        (rule.explanation.ends_with('.') && rule.repair.ends_with('.') && rule.fix.ends_with('.')));
  }
}

TEST_CASE("support that is cleaned up after each phase comes before the task of each") {
  const std::string uses = pod("serviceAccountName: z");
  const Inventory inventory = inventory_of(
      document("v1", "ServiceAccount", "z", hook("post-install", "hook-succeeded")) +
      document("batch/v1", "Job", "a", hook("pre-install"), uses) +
      document("batch/v1", "Job", "b", hook("post-install"), uses) +
      document("batch/v1", "Job", "c", hook("post-install"), uses) +
      document("apps/v1", "Deployment", "web", "", pod("initContainers: [{args: [c]}]")));
  CHECK(picture(inventory, {}) ==
        "-2 ServiceAccount/z, -1 Job/a, 0 Deployment/web, 0 Job/c, 1 Job/b");
  CHECK(picture(inventory, {.refuses_twins = false}) ==
        "-2 ServiceAccount/z, -1 Job/a, 0 ServiceAccount/z, 0 Deployment/web, 0 Job/c, 1 "
        "ServiceAccount/z, 2 Job/b");
}

}  // namespace hookfilter
