#include "manifest/parse.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "manifest/secret.hpp"
#include "manifest/stream.hpp"

namespace hookfilter {

TEST_CASE("any character is read wherever it falls among runs of ASCII") {
  for (const std::size_t start : {std::size_t{0}, std::size_t{24'500}}) {
    for (std::size_t length = start; length < start + 200; ++length) {
      const std::string text = std::string(length, 'a') + "é😀" + std::string(200, 'b');
      CHECK(parse(text + "\n").root->text == text);
      CHECK_THROWS_AS((void)parse(fmt::format("{0}\x01{0}", text)), SyntaxError);
    }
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

TEST_CASE("the last of two keys wins in a mapping of any size") {
  std::string text;
  for (int i = 0; i < 40; ++i) {
    text += fmt::format("k{}: old\n", i);
  }
  const Document document = parse(text + "k30: new\nk1: new\nk30: newer\n");
  CHECK(document.root->entries.size() == 40);
  CHECK((*document.root)["k1"].text == "new");
  CHECK((*document.root)["k30"].text == "newer");
  CHECK(document.repeated_key->begin.line == 40);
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
