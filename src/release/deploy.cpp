#include "release/deploy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "run/rehearsal.hpp"
#include "run/runner.hpp"

namespace hookfilter {
namespace {

/// The delete hooks of a new version may need its objects, so those of the old one stay for now.
Contents ahead_of(const Revision& revision, const Lease& lease) {
  Contents contents = revision.with(revision.dropped);
  if (lease.standing().is_installed) {
    contents.hooks = lease.contents().hooks;
  }
  return contents;
}

void stop_for(Complaints complaints, std::string_view consequence) {
  if (!complaints.lines.empty()) {
    throw Stopped(fmt::format("{}\na dry run showed this, so {}; --precheck=false skips it",
                              join(complaints.lines, "\n"), consequence),
                  std::move(complaints.remedy));
  }
}

bool is_setup(const Action& action) {
  return action.kind == Action::Kind::take_over || action.kind == Action::Kind::adopt ||
         action.during->phase == Phase::setup;
}

}  // namespace

Deploy::Deploy(const Plan& plan, const Survey& survey, const Plan& deletion, Lease& lease,
               DeployOptions options)
    : plan_(plan),
      survey_(survey),
      lease_(lease),
      options_(options),
      revision_(revise(lease.contents().members, plan, deletion, lease.owner().ns)),
      dropped_({.members = revision_.dropped}, lease.owner().ns),
      ahead_(pack(ahead_of(revision_, lease))),
      applied_(pack(revision_.with(revision_.dropped))) {}

Sweep Deploy::dropped(Session& session) const {
  std::set<std::string> rendered;
  for (const auto& [identity, live] : survey_.live) {
    rendered.insert((*live)["metadata"]["uid"].text);
  }
  Sweep result =
      sweep(dropped_, dropped_.members(), Occasion::prune, lease_.owner(), session, rendered);
  if (!options_.prunes && !result.doomed.empty()) {
    result.kept["--prune=false"] = std::exchange(result.doomed, {});
  }
  return result;
}

Sweep Deploy::run(Session& session) {
  const std::vector<Action> actions = actions_for(plan_, survey_, options_.wait);
  const auto after_setup = std::ranges::find_if_not(actions, is_setup);
  const bool prechecks = options_.prechecks && !session.is_dry_run();
  const Rehearsal rehearsal(plan_, survey_, prechecks ? actions : std::span<const Action>());
  stop_for(rehearsal.at_once(session.cluster()), "nothing was changed");
  provide_namespace(plan_, survey_, lease_.owner().ns, session);

  Standing standing{.is_installed = lease_.has_record() ? lease_.standing().is_installed
                                                        : plan_.event != Event::install,
                    .objects = static_cast<std::size_t>(std::ranges::count(
                        revision_.contents.members, Role::ordinary, &Member::role)),
                    .event = plan_.event};
  Sweep swept;
  while_holding(lease_, [&] {
    lease_.write(standing, ahead_);
    run_actions({actions.begin(), after_setup}, session);
    stop_for(rehearsal.after_setup(session.cluster()), "no task was run");
    run_actions({after_setup, actions.end()}, session);

    standing.is_installed = true;
    swept = dropped(session);
    if (!swept.doomed.empty()) {
      lease_.write(standing, applied_);
      session.progress().stage("prune");
      remove_in_turns(swept.doomed, session);
    }
    std::vector<Member> remaining;
    for (const auto& [reason, steps] : swept.kept) {
      std::ranges::transform(steps, std::back_inserter(remaining),
                             [&](const Step* step) { return dropped_.member(*step); });
    }
    standing.state = RunState::finished;
    lease_.write(standing, pack(revision_.with(remaining)));
  });
  return swept;
}

}  // namespace hookfilter
