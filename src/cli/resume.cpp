#include "cli/resume.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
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
  if (options.secrets.usual == SecretPolicy::ask &&
      options.secrets.generated != GeneratedValues::kept &&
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

std::string_view how_to_resume(bool has_input, const Remedy& remedy) {
  if (remedy.needs_new_input) {
    return has_input ? "give a corrected input to" : "apply a corrected chart, and then run";
  }
  return has_input ? "give the same input to" : "run";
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
    lines.push_back(fmt::format("to resume, {}: {}", how_to_resume(plan != nullptr, remedy),
                                command_with(invocation, flags)));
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
