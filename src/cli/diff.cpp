// The command that shows what apply would do.

#include <unistd.h>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "run/foresee.hpp"
#include "run/rehearsal.hpp"

namespace hookfilter::commands {
namespace {

void add_dropped(const Sweep& dropped, Preview& preview) {
  for (const Step* step : dropped.doomed) {
    preview.effects.push_back({Effect::Kind::prune, step});
  }
  for (const auto& [reason, steps] : dropped.kept) {
    for (const Step* step : steps) {
      preview.effects.push_back({.kind = Effect::Kind::keep, .step = step, .reason = reason});
    }
  }
  for (const Step* step : dropped.disowned) {
    preview.effects.push_back(
        {.kind = Effect::Kind::keep, .step = step, .reason = std::string(kDisowned)});
  }
}

int compare(Request& request) {
  const Options& options = request.options;
  Preparation run(request);
  Cluster& cluster = run.session.cluster();
  const std::vector<Action> actions =
      actions_for(run.plan, run.survey, options.consumer_options.wait);
  Preview preview = foresee(actions, run.survey, cluster);
  preview.event = run.plan.event;
  preview.ns = options.ns;
  if (run.deploy) {
    add_dropped(run.deploy->dropped(run.session), preview);
  }

  std::vector<std::string> objections = run.survey.objections;
  if (objections.empty() && options.precheck) {
    objections = Rehearsal(run.plan, run.survey, actions).at_once(cluster).lines;
  }
  for (const std::string& objection : objections) {
    request.log.warning("apply would stop: " + replace_all(objection, "\n", "; "));
  }
  print(options.format == Format::json ? preview_as_json(preview)
                                       : preview_as_text(preview, palette_for(STDOUT_FILENO)));
  return preview.changes_objects() ? 1 : 0;
}

}  // namespace

int diff(Request& request) {
  refuse_filtered(request.objects);
  try {
    return compare(request);
  } catch (const Failure& failure) {
    throw Error(failure.what());  // Exit code 1 would say that there are differences.
  }
}

}  // namespace hookfilter::commands
