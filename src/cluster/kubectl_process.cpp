#include "cluster/kubectl_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "manifest/json.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

/// What kubectl needs for a call by itself: it sends 50 requests a second, and reads YAML slowly.
milliseconds own_time(const KubectlCall& call) {
  return milliseconds(call.objects * 20 + call.input.size() / 1000);
}

/// kubectl's own verdict comes last, after whatever a credential plugin has said.
bool is_refusal(std::string_view errors) {
  static const RE2 refusal("(?i)forbidden|unauthorized|must be logged in|provide credentials");
  return RE2::PartialMatch(split(errors, '\n').back(), refusal);
}

}  // namespace

NodePtr json_in(const std::string& output) {
  try {
    if (json_objects(output).size() == 1) {
      return parse(json_as_yaml(output).value_or(output)).root;
    }
  } catch (const SyntaxError&) {
    // Reported below, like any other answer that is not JSON.
  }
  throw ClusterError("kubectl did not print JSON");
}

std::vector<NodePtr> objects_in(const std::string& output) {
  if (trim(output).empty()) {
    return {};
  }
  const NodePtr root = json_in(output);
  return (*root)["kind"].text == "List" ? (*root)["items"].items : std::vector{root};
}

KubectlProcess::KubectlProcess(const Connection& connection, milliseconds timeout,
                               const Redactor& redactor, Guard guard)
    : program_and_flags_(connection.command()),
      timeout_(std::max<milliseconds>(timeout, 5s)),
      redactor_(redactor),
      guard_(std::move(guard)),
      has_credential_plugin_(connection.has_credential_plugin),
      terminal_(connection.plugin_may_prompt ? ::open("/dev/tty", O_RDWR | O_CLOEXEC) : -1) {}

Command KubectlProcess::command_for(const KubectlCall& call) const {
  Command command{.arguments = program_and_flags_,
                  .input = call.input,
                  .terminal = terminal_.get(),
                  .environment = {std::string(kWithoutKuberc)},
                  .silence_limit = call.time_limit.value_or(timeout_ + own_time(call))};
  command.arguments.insert(command.arguments.begin() + 1, call.words.begin(), call.words.end());
  if (has_credential_plugin_) {
    command.on_prompt = [this](std::string_view prompt) {
      const std::string shown = redactor_.redacted(std::string(prompt));
      write_all(STDERR_FILENO, "to stderr", std::array{std::string_view(shown)});
    };
  }
  return command;
}

void KubectlProcess::check(const KubectlCall& call, const CommandResult& result) const {
  using Cause = ClusterError::Cause;
  const std::string& verb = call.words.front();
  if (result.exceeded_limit) {
    throw ClusterError(fmt::format("kubectl {} did not answer in time", verb), Cause::silence);
  }
  if (const std::string errors(trim(result.err)); result.status != 0) {
    throw ClusterError(fmt::format("kubectl {} failed:\n{}", verb, redactor_.redacted(errors)),
                       is_refusal(errors) ? Cause::refusal : Cause::other);
  }
}

// A person gets time to log in, whatever the timeout. This one call reads the kuberc, which may
// forbid the plugin.
void KubectlProcess::log_in() {
  const KubectlCall call{
      .words = {"version"},
      .time_limit = terminal_ ? std::max<milliseconds>(timeout_, 1min) : timeout_};
  Command command = command_for(call);
  command.environment.clear();
  check(call, run_command(command));
  has_logged_in_ = true;
}

CommandResult KubectlProcess::attempt(const KubectlCall& call) const {
  Command command = command_for(call);
  if (guard_) {
    command.on_tick = [&] { guard_(call.writes); };
    command.on_tick();
  }
  return run_command(command);
}

CommandResult KubectlProcess::answer(const KubectlCall& call) {
  if (has_credential_plugin_ && !has_logged_in_) {
    log_in();
  }
  CommandResult result = attempt(call);
  if (result.exceeded_limit) {
    check(call, result);
  }
  return result;
}

std::string KubectlProcess::run(const KubectlCall& call) {
  CommandResult result = answer(call);
  check(call, result);
  return std::move(result.out);
}

}  // namespace hookfilter
