#include "base/text.hpp"

#include <doctest/doctest.h>

#include <stdexcept>

#include "base/parallel.hpp"
#include "base/process.hpp"

namespace hookfilter {

TEST_CASE("an integer is a decimal and nothing else") {
  CHECK(parse_integer<int>("-5") == -5);
  CHECK(parse_integer<int>("+5") == 5);
  CHECK(parse_integer<int>("010") == 10);
  for (const char* text : {"", "+", "+-5", "1.5", " 1", "0x1", "99999999999"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_integer<int>(text).has_value());
  }
}

TEST_CASE("the digest never changes, since names in clusters depend on it") {
  // The two halves of the published FNV-1a values cbf29ce484222325 and 85944171f73967e8, xored.
  CHECK(digest("") == "4fd0bfc1");
  CHECK(digest("foobar") == "72ad2699");
}

TEST_CASE("control characters become visible and other text stays") {
  CHECK(printable("a\n\x1b\xc2\x9b é") == R"(a\x0a\x1b\u009b é)");
}

TEST_CASE("a shell reads a quoted word back as it was") {
  for (const std::string word : {"plain", "", R"(it's $HOME `id` "a" \ *)"}) {
    CHECK(run_command({.arguments = {"sh", "-c", "printf %s " + shell_word(word)}, .input = ""})
              .out == word);
  }
}

TEST_CASE("a child gets all of a large input, also as a file") {
  const std::string input(1'000'000, 'x');
  CHECK(run_command({.arguments = {"cat"}, .input = input}).out == input);
  CHECK(run_command({.arguments = {"sh", "-c", "exit 3"}, .input = input}).status == 3);
  CHECK(run_command({.arguments = {"cat", "", ""}, .files = {{1, input}, {2, "y"}}}).out ==
        input + "y");
  CHECK_THROWS_AS((void)run_command({.arguments = {"/no/such/program"}}), Error);
}

TEST_CASE("a parallel map gives the same result and the same error on any number of threads") {
  const auto fail_from_40 = [](std::size_t i) {
    return i < 40 ? i : throw std::runtime_error(std::to_string(i));
  };
  for (const unsigned threads : {1U, 2U, 16U}) {
    CHECK(parallel_map(3, threads, fail_from_40) == std::vector<std::size_t>{0, 1, 2});
    CHECK_THROWS_WITH((void)parallel_map(1000, threads, fail_from_40), "40");
  }
}

}  // namespace hookfilter
