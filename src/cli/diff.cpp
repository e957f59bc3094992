// The command that shows what apply would do.

#include <unistd.h>

#include <set>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/preparation.hpp"
#include "run/diff_with_live.hpp"
#include "run/explain.hpp"
#include "run/server_dry_run.hpp"

namespace hookfilter::commands {
namespace {

void add_dropped(const Sweep& dropped, Preview& preview) {
  for (const Step* step : dropped.doomed) {
    preview.effects.push_back({Effect::Kind::prune, step});
  }
  for (const auto* remains : {&dropped.kept, &dropped.disowned}) {
    for (const auto& [reason, steps] : *remains) {
      for (const Step* step : steps) {
        preview.effects.push_back({.kind = Effect::Kind::keep, .step = step, .reason = reason});
      }
    }
  }
}

/// A live object may hold a copy of a Secret that the render no longer has.
void learn_secrets(const Plan& plan, const std::string& ns, LiveObjects& cluster) {
  std::set<std::string> namespaces{ns};
  for (const Step& step : plan.steps) {
    namespaces.emplace(step.object().namespace_or(ns));
  }
  for (const std::string& one : namespaces) {
    learn_secrets_in(cluster, *plan.inventory, one);
  }
}

int compare(Request& request) {
  const Options& options = request.options;
  Preparation run(request);
  LiveObjects& cluster = run.session.cluster();
  const std::vector<Action> actions =
      actions_for(run.plan, run.survey, options.target_options.wait);
  learn_secrets(run.plan, options.ns, cluster);
  const auto history = [&](const Step& task) {
    return run.deploy ? run.deploy->has_changed(task) : std::nullopt;
  };
  Preview preview = diff_with_live(actions, run.survey, history, cluster);
  preview.event = run.plan.event;
  preview.ns = options.ns;
  if (run.deploy) {
    add_dropped(run.deploy->outlook(), preview);
  }

  std::vector<std::string> refusals = run.survey.refusals;
  if (refusals.empty() && options.precheck) {
    std::ranges::transform(ServerDryRun(run.plan, run.survey, actions).at_once(cluster),
                           std::back_inserter(refusals), &Refusal::in_brief);
  }
  for (const std::string& refusal : refusals) {
    request.log.warning("apply would stop: " + replace_all(refusal, "\n", "; "));
  }
  print(options.format == Format::json
            ? preview_as_json(preview)
            : preview_as_text(preview, request.log.is_verbose(), palette_for(STDOUT_FILENO)));
  return preview.has_changes() ? 1 : 0;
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
