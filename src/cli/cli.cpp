#include "cli/cli.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <new>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/version.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/help.hpp"
#include "report/report.hpp"

namespace hookfilter {
namespace {

std::string program_name(const std::string& executable) {
  if (executable == "kubectl-hookfilter") {
    return "kubectl hookfilter";
  }
  return environment("HELM_PLUGIN_NAME") == "hookfilter" ? "helm hookfilter" : "hookfilter";
}

/// The log file is found before anything can go wrong: Helm 4 hides even a usage error otherwise.
std::string log_file_in(std::span<const std::string> words) {
  constexpr std::string_view kJoined = "--log-file=";
  std::string file;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].starts_with(kJoined)) {
      file = words[i].substr(kJoined.size());
    } else if (words[i] == "--log-file" && i + 1 < words.size()) {
      file = words[i + 1];
    }
  }
  return file;
}

/// The answer of a command that reads no manifests, if this is one.
std::optional<std::string> static_answer(const Invocation& invocation) {
  if (invocation.wants_help) {
    return help_text(invocation.verb, invocation.program);
  }
  if (invocation.wants_version) {
    return fmt::format("hookfilter {}\n", kVersion);
  }
  if (invocation.verb == Verb::rules) {
    return rules_as_markdown();
  }
  if (invocation.verb == Verb::completion) {
    return completion_script(invocation.operands);
  }
  return std::nullopt;
}

int dispatch(const Invocation& invocation, Log& log) {
  if (const auto answer = static_answer(invocation)) {
    print(*answer);
    return 0;
  }
  const Options options = invocation.options();
  log.configure(options.verbosity, options.log_file);
  if (invocation.verb == Verb::split && options.output.empty()) {
    throw Error("split needs a directory: -o DIR");
  }
  if (invocation.operands.empty() &&
      (invocation.verb == Verb::render || ::isatty(STDIN_FILENO) == 1)) {
    const std::string help = help_text(invocation.verb, invocation.program);
    write_all(STDERR_FILENO, "to stderr", std::array{std::string_view(help)});
    return 2;
  }
  // The process ends with the job, so freeing a large input piece by piece would only take time.
  static Job& job = *new Job(start_job(invocation, log));
  switch (invocation.verb) {
    case Verb::plan:
      return commands::plan(job);
    case Verb::lint:
      return commands::lint(job);
    case Verb::split:
      return commands::split(job);
    case Verb::apply:
    case Verb::remove:
    case Verb::test:
      return commands::run(job);
    default:
      return commands::filter(job);
  }
}

int run_words(const std::string& executable, std::vector<std::string> words, Log& log) {
  // These two serve the completion scripts and the build.
  if (!words.empty() && (words.front() == "__complete" || words.front() == "__man")) {
    print(words.front() == "__man" ? man_page() : completions(std::span(words).subspan(1)));
    return 0;
  }
  log.configure(Verbosity::normal, log_file_in(words));
  return dispatch(parse_arguments(program_name(executable), std::move(words)), log);
}

}  // namespace

int run_cli(std::vector<std::string> argv) {
  // A closed pipe and a file size limit become errors of the write, which can then clean up.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  Log log;
  try {
    argv.resize(std::max<std::size_t>(argv.size(), 1));
    return run_words(std::filesystem::path(argv.front()).filename(), {argv.begin() + 1, argv.end()},
                     log);
  } catch (const Failure& failure) {
    log.error(failure.what());
    return 1;
  } catch (const std::bad_alloc&) {
    log.error("out of memory");
    return 2;
  } catch (const std::exception& error) {
    log.error(error.what());
    return 2;
  }
}

}  // namespace hookfilter
