#include "cli/resume.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/helm_arguments.hpp"
#include "run/stopped.hpp"
#include "run/stored_state.hpp"

namespace hookfilter {
namespace {

using CommandWords = std::vector<std::string>;

/// What gets a second run past the checks that the first one's objects would trip.
CommandWords flags_for_second_run(const Options& options, const Plan* plan) {
  CommandWords flags;
  if (options.verb != Verb::apply) {
    return flags;
  }
  if (options.release.empty() && !options.event) {
    flags = {"-e", std::string(name_of(plan->event))};
  }
  if (options.secrets.usual == SecretPolicy::ask && !options.secrets.keeps_generated &&
      std::ranges::any_of(plan->steps, is_updated_secret)) {
    flags.insert(flags.end(), {"--secrets", "keep"});  // A new render has new passwords.
  }
  return flags;
}

/// The command as it was typed, with `added` after its verb.
std::string command_with(const Invocation& invocation, CommandWords added) {
  // Helm keeps these two from its plugins' arguments.
  for (const auto& [variable, flag] :
       {std::pair{"HELM_NAMESPACE", "-n"}, {"HELM_KUBECONTEXT", "--kube-context"}}) {
    if (invocation.program.starts_with("helm") && !environment(variable).empty()) {
      added.insert(added.end(), {flag, environment(variable)});
    }
  }
  CommandWords words = invocation.words;
  const auto verb = static_cast<std::ptrdiff_t>(invocation.line.verb_position.value_or(0));
  words.insert(words.begin() + verb + 1, added.begin(), added.end());
  std::ranges::transform(words, words.begin(), shell_word);
  return fmt::format("{} {}", invocation.program, join(words, " "));
}

std::string command_to_delete(const Step& task, const Connection& connection) {
  const Object& object = task.object();
  const std::string kind = lower(object.kind);
  CommandWords words = connection.command();
  words.insert(
      words.end(),
      {"delete", object.is_custom_resource() ? fmt::format("{}.{}", kind, object.group()) : kind,
       task.name(), "-n", object.ns.empty() ? connection.ns : object.ns});
  std::ranges::transform(words, words.begin(), shell_word);
  return join(words, " ");
}

/// Whether the command line holds a value that no message may show.
bool is_confidential(const CommandLine& line) {
  return std::ranges::any_of(line.flags, [](const Setting& flag) {
    const std::string_view name = flag.option->name;
    return name == "set" ||
           (name == "helm-arg" && is_confidential(helm_arguments({&flag.value, 1}).front()));
  });
}

std::string how_to_resume(const Invocation& invocation, bool is_piped, const Remedy& remedy,
                          CommandWords flags) {
  if (is_confidential(invocation.line)) {
    std::ranges::transform(flags, flags.begin(), shell_word);
    return fmt::format("{}run the same command again{}{}",
                       remedy.needs_new_input ? "correct the chart or its values, and " : "",
                       flags.empty() ? "" : ", with ", join(flags, " "));
  }
  const std::string_view piped =
      remedy.needs_new_input ? "give a corrected input to" : "give the same input to";
  const std::string_view alone = !remedy.needs_new_input ? "run"
                                 : invocation.line.verb == Verb::remove
                                     ? "apply a corrected chart, and then run"
                                     : "correct the chart or its values, and run";
  return fmt::format("{}: {}", is_piped ? piped : alone,
                     command_with(invocation, std::move(flags)));
}

}  // namespace

void run_resumably(const Invocation& invocation, const Options& options, const Plan* plan,
                   Remote& remote, const std::function<void()>& work) {
  const auto stop = [&](const Failure& failure, const Remedy& remedy) {
    remote.narrator().end_wave("stopped");
    const std::string position = remote.narrator().position();
    CommandWords lines{failure.what()};
    CommandWords flags = position.empty() ? CommandWords{} : flags_for_second_run(options, plan);
    flags.insert(flags.end(), remedy.flags.begin(), remedy.flags.end());
    if (!position.empty()) {
      lines.push_back("the run stopped at " + position);
    }
    if (remedy.obstacle != nullptr) {
      lines.push_back("first run: " + command_to_delete(*remedy.obstacle, remote.connection()));
    }
    const bool is_piped = plan != nullptr && options.chart.reference.empty();
    lines.push_back("to resume, " + how_to_resume(invocation, is_piped, remedy, flags));
    return Failure(join(lines, "\n"));
  };
  try {
    work();
  } catch (const Stopped& stopped) {
    throw stop(stopped, stopped.remedy());
  } catch (const Failure& failure) {
    throw stop(failure, {});
  }
  remote.narrator().end_wave("done");
}

}  // namespace hookfilter
