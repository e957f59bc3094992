#include "manifest/redactor.hpp"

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
           {"stringData: {a: 'a@b c/d'}", "//u:a%40b+c%2fd@h", "//u:[secret]@h"},
           {"stringData: {a: 'a@b c+d'}", "a%40b%20c+d a%2540b%2520c%252Bd", "[secret] [secret]"},
           {"stringData: {a: 'a<b&c'}", "<p>a&lt;b&#38;c</p>", "<p>[secret]</p>"},
           {R"(stringData: {a: "it's"})", R"('it''s' 'it'\''s')", "'[secret]' '[secret]'"},
           {R"(stringData: {a: 'a"b\c'})", R"("\"a\\\"b\\\\c\"")", R"("\"[secret]\"")"},
           {"stringData: {a: hunter2}", "Basic dXNlcjpodW50ZXIy", "Basic dXNlcj[secret]"},
           {"stringData: {a: hunter2}", "68756E74657232", "[secret]"},
           {"stringData: {a: 'pg://u:p%40ss1@h'}", "p@ss1 at h", "[secret] at h"},
           {"stringData: {a: '1'}", "exit code 1", "exit code 1"},
       }) {
    Redactor redactor;
    redactor.learn(*parse(c.secret).root);
    CHECK(redactor.redacted(c.said) == c.shown);
  }
}

TEST_CASE("a value that the server spells its own way is blanked in the refusal of a Secret") {
  const std::string said = ".data.a: expected string, got &{7}\nnext";
  CHECK(Redactor().refusal_of({.api_version = "v1", .kind = "Secret"}, said) ==
        ".data.a: expected string, got [secret]\nnext");
  CHECK(Redactor().refusal_of({.api_version = "v1", .kind = "ConfigMap"}, said) == said);
}

}  // namespace hookfilter
