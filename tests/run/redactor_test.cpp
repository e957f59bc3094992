#include "run/redactor.hpp"

#include <doctest/doctest.h>

#include "manifest/parse.hpp"

namespace hookfilter {

TEST_CASE("a Secret's values are blanked, and the rest of a message stays") {
  struct Case {
    std::string_view secret;
    std::string said;
    std::string shown;
  };
  for (const Case& c : std::initializer_list<Case>{
           {"data: {a: aHVudGVyMg==}", "hunter2 is aHVudGVyMg==", "[secret] is [secret]"},
           {"stringData: {a: abcdef, b: defghi}", "<abcdefghi>", "<[secret]>"},
           {"stringData: {a: secret}", "a secret", "a [secret]"},
           {"stringData: {a: 'a<b&c'}", R"("a\u003cb\u0026c")", R"("[secret]")"},
           {"stringData: {a: '1'}", "exit code 1", "exit code 1"},
           {"{}", "Kind=Secret): .data.a: expected string, got &{7}\nnext",
            "Kind=Secret): .data.a: expected string, got [secret]\nnext"},
           {"{}", "Kind=ConfigMap): .data.a: expected string, got &{7}",
            "Kind=ConfigMap): .data.a: expected string, got &{7}"},
       }) {
    Redactor redactor;
    redactor.learn(*parse(c.secret).root);
    CHECK(redactor.redacted(c.said) == c.shown);
  }
}

}  // namespace hookfilter
