#include "manifest/script.hpp"

#include <doctest/doctest.h>

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// The commands of `text`, one to a line, with `?` before a test and `>` before one in a branch.
std::string commands_of(std::string_view text) {
  std::string all;
  const ShellScript script(text);
  for (const ShellCommand& command : script.commands()) {
    all += command.is_test ? "?" : command.is_conditional ? ">" : "";
    all += join(std::vector<std::string>(command.words.begin(), command.words.end()), ",") + "\n";
  }
  return all;
}

TEST_CASE("a comment ends a line, unless it is quoted or part of a word") {
  CHECK(without_comments("#!/bin/sh\na # b\n  // c\nd '#e' f#g ${#h}") == "a\nd '#e' f#g ${#h}");
}

TEST_CASE("a script splits at separators, but not within quotes") {
  CHECK(commands_of("a 'b;c' && d \\\n e 2>&1 | f\ng") == "a,b;c\nd,e,2>&1\nf\ng\n");
}

TEST_CASE("keywords, assignments and wrappers are no programs") {
  CHECK(commands_of("/bin/sh -ec A=b timeout 5 run it") == "run,it\n");
  CHECK(commands_of("if ! a; then b; fi; c || d") == "?a\n>b\n?c\nd\n");
  CHECK(commands_of("bash -c 'a b; c'") == "a,b\nc\n");
}

TEST_CASE("a nested command is one of its own, and a variable of Kubernetes is a word") {
  CHECK(commands_of("echo \"$(a b)\" `c d` e") == "echo,e\na,b\nc,d\n");
  CHECK(commands_of("curl $(HOST) x") == "curl,HOST,x\n");
}

TEST_CASE("any text is a script, and each word finds its command") {
  const std::vector<std::string> pieces{"$(", ")", "`", "'", "\"", "\\", "<<E", "\n", "a", " "};
  for (std::size_t number = 0; number < 100'000; ++number) {
    std::string text;
    for (std::size_t digits = number; digits > 0; digits /= 10) {
      text += pieces[digits % 10];
    }
    const ShellScript script(text);
    for (const ShellCommand& command : script.commands()) {
      if (command.words.empty() || script.command_with(command.words.back()) != &command) {
        FAIL(text);
      }
    }
  }
  CHECK(ShellScript(std::string(100'000, '`')).commands().empty());
}

}  // namespace
}  // namespace hookfilter
