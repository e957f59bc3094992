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
#include "cli/chart_source.hpp"
#include "cli/commands.hpp"
#include "cli/completion.hpp"
#include "cli/help.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

std::string program_name(const std::string& executable) {
  if (executable == "kubectl-hookfilter") {
    return "kubectl hookfilter";
  }
  return environment("HELM_PLUGIN_NAME") == "hookfilter" ? "helm hookfilter" : "hookfilter";
}

/// The log file is opened before the options are checked: Helm 4 hides even a usage error
/// otherwise.
std::string log_file_in(const CommandLine& line) {
  std::string file;
  for (const Setting& flag : line.flags) {
    file = flag.option->name == "log-file" ? flag.value : file;
  }
  return file;
}

/// The answer of a command that reads no manifests, if this is one.
std::optional<std::string> static_answer(const Invocation& invocation) {
  if (const Help help = invocation.line.help; help != Help::none) {
    return (help == Help::full ? full_help : short_help)(invocation.line.verb, invocation.program);
  }
  if (invocation.line.wants_version) {
    return fmt::format("hookfilter {}\n", kVersion);
  }
  if (invocation.line.verb == Verb::rules) {
    return rules_as_markdown();
  }
  if (invocation.line.verb == Verb::completion) {
    return completion_script(invocation.line.operands);
  }
  return std::nullopt;
}

int dispatch(const Invocation& invocation, Log& log) {
  if (const auto answer = static_answer(invocation)) {
    print(*answer);
    return 0;
  }
  Options options = invocation.options();
  log.configure(options.verbosity, options.log_file);
  if (invocation.line.verb == Verb::split && options.output.empty()) {
    throw Error("split needs a directory: -o DIR");
  }
  if (invocation.line.verb == Verb::list) {
    return commands::list(invocation, options, log);
  }
  if (invocation.line.verb == Verb::remove && !options.release.empty()) {
    return commands::delete_release(invocation, options, log);
  }
  if (invocation.line.verb != Verb::render && invocation.line.verb != Verb::remove) {
    choose_source(invocation.line, options);
  }
  if (invocation.line.operands.empty() && options.chart.reference.empty() &&
      (invocation.line.verb == Verb::render || ::isatty(STDIN_FILENO) == 1)) {
    const std::string help = short_help(invocation.line.verb, invocation.program);
    write_all(STDERR_FILENO, "to stderr", std::array{std::string_view(help)});
    return 2;
  }
  Request request = read_request(invocation, std::move(options), log);
  switch (invocation.line.verb) {
    case Verb::plan:
      return commands::plan(request);
    case Verb::lint:
      return commands::lint(request);
    case Verb::split:
      return commands::split(request);
    case Verb::diff:
      return commands::diff(request);
    case Verb::apply:
    case Verb::remove:
    case Verb::test:
      return commands::run(request);
    default:
      return commands::filter(request);
  }
}

int run_words(const std::string& executable, std::vector<std::string> words, Log& log) {
  // These two serve the completion scripts and the build.
  if (!words.empty() && (words.front() == "__complete" || words.front() == "__man")) {
    print(words.front() == "__man" ? man_page() : completions(std::span(words).subspan(1)));
    return 0;
  }
  CommandLine line = read_command_line(words);
  log.configure(Verbosity::normal, log_file_in(line));
  return dispatch(invocation_of(program_name(executable), std::move(words), std::move(line)), log);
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
