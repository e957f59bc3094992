#include "manifest/fields.hpp"

#include <doctest/doctest.h>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {

TEST_CASE("a pattern gives a name for each value at its paths") {
  const NodePtr root = parse(R"({name: db, users: [{name: a}, {name: b}], roles: {x: 1},
                                 auth: {deep: [{ref: {name: key}}]}})")
                           .root;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"fixed", "fixed"},      {"{name}-app", "db-app"},     {"{name}-{users.name}", "db-a db-b"},
      {"{absent|name}", "db"}, {"{name|users.name}", "db"},  {"{absent}-app", ""},
      {"{roles}", "x"},        {"{auth.*.ref.name}", "key"}, {"{**.ref.name}", "key"},
  };
  for (const auto& c : cases) {
    CAPTURE(c.first);
    CHECK(join(names_from(*root, c.first), " ") == c.second);
  }
}

TEST_CASE("a label selector follows Kubernetes for labels that are absent") {
  const auto holds_for_tier_web = [](std::string_view expression) {
    return selects(*parse("matchExpressions: [" + std::string(expression) + "]").root,
                   {{"tier", "web"}});
  };
  CHECK(holds_for_tier_web(""));
  CHECK(holds_for_tier_web("{key: tier, operator: In, values: [web]}"));
  CHECK(holds_for_tier_web("{key: other, operator: NotIn, values: [web]}"));
  CHECK(holds_for_tier_web("{key: other, operator: DoesNotExist}"));
  CHECK_FALSE(holds_for_tier_web("{key: other, operator: In, values: [web]}"));
  CHECK_FALSE(holds_for_tier_web("{key: tier, operator: NotIn, values: [web]}"));
  CHECK_FALSE(holds_for_tier_web("{key: other, operator: Exists}"));
}

}  // namespace hookfilter
