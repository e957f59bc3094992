// The commands that reach a cluster: apply, delete and test.

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/narrator.hpp"
#include "report/groups.hpp"
#include "run/kubectl.hpp"
#include "run/runner.hpp"

namespace hookfilter::commands {
namespace {

class SystemClock final : public Clock {
 public:
  Duration now() override {
    return std::chrono::duration_cast<Duration>(
        std::chrono::steady_clock::now().time_since_epoch());
  }
  void sleep(Duration time) override { sleep_for(time); }
};

Event event_of(const Options& options) {
  return options.verb == Verb::remove ? Event::remove
         : options.verb == Verb::test ? Event::test
                                      : options.event.value_or(Event::install);
}

/// The command as it was typed, and with its event, so that it passes the check for a new release.
std::string resume_command(const Request& request) {
  std::vector<std::string> words{request.invocation.program};
  std::ranges::transform(request.invocation.words, std::back_inserter(words), shell_word);
  const auto is_event = [](const Setting& setting) { return setting.option->name == "event"; };
  std::vector<std::string> added;
  if (request.options.verb == Verb::apply &&
      std::ranges::none_of(request.invocation.line.flags, is_event)) {
    added = {"-e", std::string(name_of(event_of(request.options)))};
  }
  // Helm keeps these two from its plugins' arguments.
  for (const auto& [variable, flag] :
       {std::pair{"HELM_NAMESPACE", "-n"}, {"HELM_KUBECONTEXT", "--kube-context"}}) {
    if (request.invocation.program.starts_with("helm") && !environment(variable).empty()) {
      added.insert(added.end(), {flag, shell_word(environment(variable))});
    }
  }
  const auto verb_position =
      static_cast<std::ptrdiff_t>(request.invocation.line.verb_position.value_or(0));
  words.insert(words.begin() + verb_position + 2, added.begin(), added.end());
  return join(words, " ");
}

/// The terminal to ask on, if the command has to ask. Stdin usually carries the manifests.
Descriptor terminal_to_ask(const Options& options) {
  if (options.verb != Verb::remove || options.yes || options.dry_run) {
    return Descriptor();
  }
  Descriptor terminal(::open("/dev/tty", O_RDWR | O_CLOEXEC));
  if (!terminal) {
    throw Error("delete needs --yes when there is no terminal to ask on");
  }
  return terminal;
}

/// How many ordinary objects a delete is about, and how many of them exist.
struct Tally {
  std::size_t listed = 0;
  std::size_t existing = 0;
};

Tally tally_of(const Plan& plan, const Survey& survey) {
  Tally tally;
  for (const Step& step : plan.steps) {
    if (step.phase == Phase::main) {
      ++tally.listed;
      tally.existing += survey.live.count(step.item->identity);
    }
  }
  return tally;
}

void confirm_delete(const Descriptor& terminal, std::size_t count, const Connection& connection) {
  const std::string question = printable(
      fmt::format("Run the delete hooks and delete {} in context {}, namespace {}? [y/N] ",
                  count_of(count, "object"), connection.context, connection.ns));
  write_all(terminal.get(), "to the terminal", std::array{std::string_view(question)});
  std::array<char, 256> line{};
  const ssize_t size = std::max<ssize_t>(::read(terminal.get(), line.data(), line.size()), 0);
  const std::string answer = lower(trim({line.data(), static_cast<std::size_t>(size)}));
  if (answer != "y" && answer != "yes") {
    throw Failure("not confirmed, so nothing was deleted");
  }
}

/// A dry run is useful without a cluster too. Returns whether `reach` got through.
template <class Reach>
bool try_to_reach(const Request& request, Reach reach) {
  const auto tolerate = [&](const std::exception& error) {
    if (!request.options.dry_run) {
      throw;
    }
    request.log.warning(
        fmt::format("assuming an empty cluster: {}", hookfilter::split(error.what(), '\n').back()));
    return false;
  };
  try {
    reach();
    return true;
  } catch (const ClusterError& error) {
    return tolerate(error);
  } catch (const Error& error) {
    return tolerate(error);
  }
}

void report_end(const Request& request, const Plan& plan, Tally tally, Clock::Duration elapsed) {
  const bool has_tasks = std::ranges::any_of(plan.steps, &Step::is_task);
  for (const auto& [reason, cause, labels] : omission_groups(plan)) {
    if (cause == Omission::Cause::kept) {
      request.log.info(fmt::format("{} ({})", join(labels, ", "), reason));
    } else if (deploys(plan.event)) {
      request.log.info(fmt::format("left out {} ({})", some_of(labels, 12), reason));
    }
  }
  const std::string finished = fmt::format("{} finished in {:.1f}s", name_of(plan.event),
                                           std::chrono::duration<double>(elapsed).count());
  const std::string existed =
      fmt::format("{} of {} existed", tally.existing, count_of(tally.listed, "object"));
  if (plan.event == Event::test && !has_tasks) {
    request.log.info("the input has no tests");
  } else if (request.options.dry_run) {
    request.log.info("dry run: nothing was changed");
  } else if (plan.event != Event::remove) {
    request.log.info(finished);
  } else if (tally.existing == 0 && tally.listed > 0) {
    request.log.warning(fmt::format("{}, so none was deleted; is {} the right namespace?", existed,
                                    request.options.ns));
  } else {
    request.log.info(fmt::format("{}: {}", finished, existed));
  }
}

}  // namespace

int run(Request& request) {
  Options& options = request.options;
  refuse_filtered(request.objects);
  const Descriptor terminal = terminal_to_ask(options);
  options.connection.ns = options.ns;
  Connection connection = from_environment(options.connection);
  const bool has_context = try_to_reach(request, [&] { connection = pinned(connection); });
  options.ns = connection.ns;

  const Behaviour consumer = consumer_named("apply").behaviour(options.consumer_options);
  const Inventory& inventory = request.take_inventory(consumer);
  const Plan plan = make_plan(inventory, request.planning(event_of(options), consumer));
  validate_names(plan);
  const auto or_none = [](const std::string& text) { return text.empty() ? "(none)" : text; };
  request.log.announce(fmt::format("{}: context {} ({}), namespace {}", name_of(plan.event),
                                   or_none(connection.context), or_none(connection.server),
                                   or_none(connection.ns)));
  request.review(plan);

  catch_interrupts();
  SystemClock clock;
  Clock::Duration start = clock.now();
  Narrator narrator(request.log, clock, options.dry_run);
  Kubectl cluster(connection, inventory, options.timeout, options.force_conflicts);
  Session session(cluster, clock, narrator, options.timeout, options.dry_run);
  const Permissions permissions{.ns = connection.ns,
                                .must_be_new = options.verb == Verb::apply && !options.event,
                                .takes_ownership = options.take_ownership,
                                .secrets = options.secrets};
  Survey found;
  if (has_context) {  // Otherwise kubectl would try localhost, which nobody asked for.
    try_to_reach(request, [&] { found = survey(plan, session, permissions); });
  }
  const Tally tally = tally_of(plan, found);
  if (terminal) {
    confirm_delete(terminal, tally.existing, connection);
    start = clock.now();
  }
  try {
    run_actions(actions_for(plan, std::move(found), options.consumer_options.wait), session);
  } catch (const Failure& failure) {
    narrator.end_wave("stopped");
    throw Failure(fmt::format("{}\nthe run stopped at {}\nto resume, give the same input to: {}",
                              failure.what(), narrator.position(), resume_command(request)));
  }
  narrator.end_wave("done");
  report_end(request, plan, tally, clock.now() - start);
  return 0;
}

}  // namespace hookfilter::commands
