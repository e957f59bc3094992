// The commands that carry out the plan of their input: apply, delete and test.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "cli/question.hpp"
#include "cli/resume.hpp"
#include "output/report/groups.hpp"
#include "run/runner.hpp"

namespace hookfilter::commands {
namespace {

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

void report_omissions(const Plan& plan, Log& log) {
  for (const auto& [reason, cause, labels] : omission_groups(plan)) {
    if (cause == Omission::Cause::kept) {
      log.info(fmt::format("{} ({})", join(labels, ", "), reason));
    } else if (deploys(plan.event)) {
      log.info(fmt::format("left out {} ({})", some_of(labels, 12), reason));
    }
  }
}

void report_end(const Request& request, Preparation& run, const Sweep& dropped) {
  const Plan& plan = run.plan;
  const Tally tally = tally_of(plan, run.survey);
  const std::string finished = fmt::format("{} {}", name_of(plan.event), run.remote.finished());
  const std::string existed =
      fmt::format("{} of {} existed", tally.existing, count_of(tally.listed, "object"));
  if (plan.event == Event::test && std::ranges::none_of(plan.steps, &Step::is_task)) {
    request.log.info("the input has no tests");
  } else if (request.options.dry_run) {
    request.log.info("dry run: nothing was changed");
  } else if (!dropped.doomed.empty()) {
    request.log.info(fmt::format("{}; pruned {}", finished, join(labels_of(dropped.doomed), ", ")));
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
  const Options& options = request.options;
  refuse_filtered(request.objects);
  const Question question(options);
  Preparation run(request);
  require_consent(run.survey);
  if (question.is_asked()) {
    question.ask({}, tally_of(run.plan, run.survey).existing, run.remote.connection());
    run.remote.restart_timer();
  }
  Sweep dropped;
  run_resumably(request.invocation, options, &run.plan, run.remote, [&] {
    run.define_kinds_of_chart();
    if (run.deploy) {
      dropped = run.deploy->run();
    } else {
      provide_namespace(run.plan, run.survey, options.ns, run.session);
      run_actions(actions_for(run.plan, run.survey, options.target_options.wait), run.session);
    }
  });
  report_omissions(run.plan, request.log);
  report_remains(dropped, request.log);
  report_end(request, run, dropped);
  return 0;
}

}  // namespace hookfilter::commands
