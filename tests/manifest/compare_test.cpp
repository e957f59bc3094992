#include "manifest/compare.hpp"

#include <doctest/doctest.h>

#include "base/text.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

std::string differing_paths(std::string_view before, std::string_view after,
                            Absence absence = Absence::removal) {
  std::vector<std::string> paths;
  for (const Difference& field : differences(parse(before).root, parse(after).root, absence)) {
    paths.push_back(field.path);
  }
  std::ranges::sort(paths);
  return join(paths, " ");
}

}  // namespace

TEST_CASE("a difference is named by its path") {
  CHECK(differing_paths("{a: 1, b: {c: 2}}", "{b: {c: 2}, a: 1}").empty());
  CHECK(differing_paths("{a: {b.c/d: 1}}", "{a: {b.c/d: 2}}") == R"(a["b.c/d"])");
  CHECK(differing_paths("{a: [x, z]}", "{a: [x, w]}") == "a[1]");
  CHECK(differing_paths("{a: [{name: p, v: 1}]}", "{a: [{name: o}, {name: p, v: 2}]}") ==
        "a[o] a[p].v");
}

TEST_CASE("a missing key is a difference only if it stands for a removal") {
  CHECK(differing_paths("{a: 1, b: 2}", "{a: 1}") == "b");
  CHECK(differing_paths("{a: 1, b: 2}", "{a: 1}", Absence::no_opinion).empty());
}

}  // namespace hookfilter
