#include "manifest/parse.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "base/text.hpp"
#include "manifest/abridge.hpp"
#include "manifest/encoding.hpp"
#include "manifest/secret.hpp"
#include "manifest/stream.hpp"

namespace hookfilter {

TEST_CASE("UTF-16 is decoded, and a fault in it is located") {
  using namespace std::string_literals;
  CHECK(decode("\xfe\xff\0a\xd8\x3d\xde\x00"s) == "a😀\n");
  for (const std::string& fault : {"\x3d\xd8"s, "\x00\xde\n\0"s, "b"s}) {
    std::size_t line = 0;
    try {
      (void)decode("\xff\xfe\n\0\n\0"s + fault);
    } catch (const SyntaxError& error) {
      line = error.line();
    }
    CHECK(line == 2);
  }
}

TEST_CASE("a byte that is not UTF-8 is located far into a document") {
  std::string text;
  for (int i = 0; i < 20'000; ++i) {
    text += "- item\n";
  }
  std::size_t line = 0;
  try {
    (void)parse(text + "- \xe9t\xe9\n" + text);
  } catch (const SyntaxError& error) {
    line = error.line();
  }
  CHECK(line == 20'000);
}

TEST_CASE("leaving out the bulk hides no fault and changes nothing else") {
  const auto outcome = [](const std::string& text, Detail detail) {
    try {
      const NodePtr root = parse(text, detail).root;
      const Mark last = (*root)["z"].begin;
      return fmt::format("{} {}:{}", canonical((*root)["a"]), last.line, last.index);
    } catch (const SyntaxError& error) {
      return fmt::format("{}: {}", error.line(), error.what());
    }
  };
  for (const char* value :
       {"@\n    two\n\n   three", "|-\n    one: #\n\n      two\n    é\n    three",
        ">\n    one\n   two", "|\n    one\n    \x01", "|\n    one\n  \ttwo", "@\n   two: three",
        "@\n   # two\n   three", "@,, two]", "@\"\n   two", "|\n    one\"", "@\n  two"}) {
    for (const char* frame :
         {"openAPIV3Schema:\n  b: VALUE\n", "a: |\n openAPIV3Schema:\n  b: VALUE\n",
          "a: \"\n openAPIV3Schema:\n  b: VALUE\n \"\n",
          "b: {\n openAPIV3Schema:\n  {\n  b: VALUE\n }}\n",
          "openAPIV3Schema:\n  b: \"\n  c: VALUE\n  \"\n", "data:\n  b: VALUE\n",
          "data:\n  {\n  b: VALUE\n  }\n", "data:\n  &x\n  b: VALUE\na: *x\n",
          "a: {\ndata:\n  {\n  b: VALUE\n}}\n"}) {
      const std::string text =
          replace_all(replace_all(frame, "VALUE", value), "@", std::string(30, 'x')) + "z: last\n";
      CAPTURE(text);
      CHECK(outcome(text, Detail::without_bulk) == outcome(text, Detail::everything));
    }
  }
}

TEST_CASE("long scalars are cut in schemas and in data, and nowhere else") {
  const std::string prose(30, 'x');
  const std::string text = fmt::format(
      "a: {0}\nb:\n  openAPIV3Schema:\n    c: {0}\n      x\ndata:\n  d: |\n    {0}\n", prose);
  CHECK(abridge(text).cuts == std::vector<std::size_t>{36, 29});
  CHECK((*parse(text, Detail::without_bulk).root)["data"]["d"].text.starts_with(kCutSign));
}

TEST_CASE("the last of two keys wins in a mapping of any size") {
  std::string text;
  for (int i = 0; i < 40; ++i) {
    text += fmt::format("k{}: old\n", i);
  }
  const Document document = parse(text + "k30: new\nk1: new\nk30: newer\n");
  CHECK(document.root->entries.size() == 40);
  CHECK((*document.root)["k1"].text == "new");
  CHECK((*document.root)["k30"].text == "newer");
  CHECK(document.overridden.size() == 3);
}

TEST_CASE("values are compared by type, not by style or order") {
  const auto of = [](std::string_view text) { return canonical(*parse(text).root); };
  CHECK(of("{a: x, b: yes, c: ~}") == of("c:\nb: true\n'a': \"x\"\n"));
  CHECK(of("a: 1") != of("a: '1'"));
  CHECK(of("a: on") != of("a: !!str on"));
}

TEST_CASE("a stream is cut at markers only, and its lines are counted") {
  const std::string filler(300, '\n');
  const std::string text =
      "a: |\n  ---\n----\n" + filler + "--- # c\nb\n...\n# Source: x/crds/y\nc\n---\nd\n";
  const std::vector<Chunk> chunks = StreamSplitter().take_rest(text);
  REQUIRE(chunks.size() == 4);
  CHECK(chunks[1].line == 304);
  CHECK(std::string(chunks[1].text) == "# c\nb\n");
  CHECK(chunks[3].line == 310);
  CHECK(std::string(chunks[3].source) == "x/crds/y");
}

TEST_CASE("a Secret has the same data however it is spelled") {
  const SecretData encoded =
      secret_data(*parse(R"(data: {a: YQ==, b: "YW\nI=", c: YWJj, d: eA==})").root);
  const SecretData plain =
      secret_data(*parse("stringData: {a: a, b: ab, c: abc, d: z, e: new}").root);
  CHECK(differing_keys(encoded, plain) == std::vector<std::string>{"d"});
}

}  // namespace hookfilter
