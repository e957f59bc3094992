#include "manifest/edit.hpp"

#include <doctest/doctest.h>

#include "support.hpp"

namespace hookfilter {
namespace {

struct Case {
  std::string_view before;
  std::string_view after;
};

void check_edits(const Changes& changes, std::initializer_list<Case> cases) {
  const std::string head = "apiVersion: v1\nkind: Pod\n";
  for (const Case& c : cases) {
    CAPTURE(std::string(c.before));
    const std::vector<Object> objects = test::objects_of(head + std::string(c.before));
    CHECK(edit(objects.front(), changes).str() == head + std::string(c.after));
  }
}

}  // namespace

TEST_CASE("setting an annotation touches the fewest bytes") {
  check_edits(
      {set_annotation("k", "1")},
      {
          {"metadata:\n name: é # é\n\nspec: {}\n",
           "metadata:\n name: é # é\n annotations:\n  k: \"1\"\n\nspec: {}\n"},
          {"metadata:\r\n  name: a\r\n",
           "metadata:\r\n  name: a\r\n  annotations:\r\n    k: \"1\"\r\n"},
          {"metadata:\n  annotations:\n  name: a\n",
           "metadata:\n  annotations:\n    k: \"1\"\n  name: a\n"},
          {"metadata:\n  annotations: {} # c\n  name: a\n",
           "metadata:\n  annotations: # c\n    k: \"1\"\n  name: a\n"},
          {"metadata:\n  name: a\n  annotations:\n    b: |+\n      x\n\nspec: 1\n",
           "metadata:\n  name: a\n  annotations:\n    b: |+\n      x\n\n    k: \"1\"\nspec: 1\n"},
          {"metadata:\n  name: a\n  annotations:\n    k: 1 # c\n",
           "metadata:\n  name: a\n  annotations:\n    k: \"1\" # c\n"},
          {"metadata: {name: a, annotations: {k: '1'}}\n",
           "metadata: {name: a, annotations: {k: '1'}}\n"},
          {"metadata: {name: a}\n", "metadata: {name: a, \"annotations\": {\"k\": \"1\"}}\n"},
          {"metadata:\n  name: &n a\nspec: *n # c\n",
           "metadata:\n  name: &n a\n  annotations:\n    k: \"1\"\nspec: *n # c\n"},
      });
}

TEST_CASE("removing an annotation removes a map that it leaves empty") {
  check_edits(
      {remove_annotation("k")},
      {
          {"metadata:\n  annotations:\n    # c\n    k: >-\n      x\n  name: a\n",
           "metadata:\n    # c\n  name: a\n"},
          {"metadata: {name: a, annotations: {k: x}}\n", "metadata: {name: a}\n"},
          {"metadata: {name: a, annotations: {k: x, b: y}}\n",
           "metadata: {name: a, annotations: {b: y}}\n"},
          {"metadata: {name: a, annotations: {}}\n", "metadata: {name: a, annotations: {}}\n"},
      });
}

TEST_CASE("an edit that an alias would see rewrites the document with its quoting") {
  check_edits({remove_annotation("k")},
              {
                  {"metadata:\n  name: a\n  annotations: &a {k: 'on', b: \"0123\"}\ndata: *a\n",
                   "metadata:\n  name: a\n  annotations:\n    b: \"0123\"\ndata:\n  k: 'on'\n  b: "
                   "\"0123\"\n"},
              });
}

}  // namespace hookfilter
