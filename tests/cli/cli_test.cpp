#include "cli/cli.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/command_line.hpp"
#include "cli/verbs.hpp"

namespace hookfilter {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> words_of(std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  return {words.begin(), words.end()};
}

std::string text_in(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// What the program writes for these arguments.
std::string output_of(const std::string& arguments) {
  const fs::path path = fs::temp_directory_path() / fmt::format("hookfilter-test-{}", ::getpid());
  std::vector<std::string> argv = words_of("hookfilter " + arguments);
  argv.insert(argv.end(), {"-o", path});
  CHECK(run_cli(argv) == 0);
  std::string text = text_in(path);
  fs::remove(path);
  return text;
}

}  // namespace

TEST_CASE("a command is the first word that is neither an option nor its value") {
  const std::initializer_list<std::pair<std::string_view, std::string>> cases{
      {"-qe sync plan a", "plan: event=sync quiet=true: a"},
      {"-esync plan a -v b", "plan: event=sync verbose=true: a b"},
      {"-o plan a", ": output=plan: a"},
      {"a test -q", ": quiet=true: a test"},
      {"- apply", ": : - apply"},
      {"plan lint [a,b]", "plan: : lint [a,b]"},
      {"-- delete -q", ": : delete -q"},
      {"-q template test ./c -n x -- -e sync", "template: event=sync quiet=true: test ./c -n x"},
  };
  for (const auto& [typed, want] : cases) {
    const CommandLine line = read_command_line(words_of(typed));
    std::vector<std::string> flags;
    for (const Setting& flag : line.flags) {
      flags.push_back(fmt::format("{}={}", flag.option->name, flag.value));
    }
    std::ranges::sort(flags);
    CHECK(fmt::format("{}: {}: {}{}", info_of(line.verb).name, join(flags, " "),
                      join(line.operands, " "), line.error) == want);
  }
}

TEST_CASE("the program can be called twice") {
  CHECK(output_of("plan fixtures/migration.yaml").starts_with("install: 4 objects"));
  CHECK(output_of("-qe sync plan fixtures/uninstall-job.yaml").starts_with("sync: 2 objects"));
}

// HOOKFILTER_UPDATE=1 writes the .plan files anew. Read the difference before you commit it.
TEST_CASE("each input in fixtures/order has the plans that are stored beside it" *
          doctest::test_suite("golden")) {
  for (const fs::path& input : fs::directory_iterator("fixtures/order")) {
    if (input.extension() != ".yaml") {
      continue;
    }
    std::string plans;
    for (const char* flags : {"-e upgrade", "-t argocd", "-t kapp", "-t helm", "-t flux", "-t cso",
                              "-t apply --wait-before-post"}) {
      plans += fmt::format("$ hookfilter plan -v {}\n{}\n", flags,
                           output_of(fmt::format("plan -v {} {}", flags, input.string())));
    }
    const fs::path stored = fs::path(input).replace_extension(".plan");
    if (!environment("HOOKFILTER_UPDATE").empty()) {
      std::ofstream(stored) << plans;
    }
    CAPTURE(stored);
    CHECK(plans == text_in(stored));
  }
}

}  // namespace hookfilter
