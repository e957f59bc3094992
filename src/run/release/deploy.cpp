#include "run/release/deploy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "run/runner.hpp"
#include "run/server_dry_run.hpp"

namespace hookfilter {
namespace {

/// The delete hooks of a new version may need its objects, so those of the old one stay for now.
Contents ahead_of(const Revision& revision, const Lease& lease) {
  Contents contents = revision.with(revision.dropped);
  if (lease.release_status().is_installed) {
    contents.hooks = lease.contents().hooks;
  }
  return contents;
}

void require_none(std::span<const Refusal> refusals, std::string_view consequence) {
  if (!refusals.empty()) {
    throw stop_for(
        refusals,
        fmt::format("\na dry run showed this, so {}; --precheck=false skips it", consequence));
  }
}

bool is_setup(const Action& action) {
  return action.kind == Action::Kind::take_over || action.kind == Action::Kind::adopt ||
         action.during->phase == Phase::setup;
}

}  // namespace

Deploy::Deploy(const Plan& plan, const Survey& survey, const Plan& deletion, Lease& lease,
               Session& session, DeployOptions options)
    : plan_(plan),
      survey_(survey),
      lease_(lease),
      session_(session),
      options_(options),
      recorded_(lease.contents().members),
      revision_(revise(recorded_, plan, deletion, lease.owner().ns, options.kinds)),
      members_({.members = revision_.with(revision_.dropped).members}, lease.owner().ns) {
  review_dropped();
  ahead_ = pack(ahead_of(revision_, lease));
  std::ignore = pack(revision_.with(revision_.dropped));  // This has to fit too.
}

void Deploy::review_dropped() {
  std::vector<Member>& rendered = revision_.contents.members;
  const Steps steps = members_.members();
  const std::vector<NodePtr> live = revision_.dropped.empty() ? std::vector<NodePtr>(steps.size())
                                                              : session_.cluster().get(steps);
  std::vector<Observed> all;
  for (const auto* members : {&rendered, &revision_.dropped}) {
    for (const Member& member : *members) {
      all.push_back({member, live[all.size()]});
    }
  }
  const Pruning pruning = decide_pruning({.owner = lease_.owner(),
                                          .render = *plan_.inventory,
                                          .recorded = recorded_,
                                          .rendered = std::span(all).first(rendered.size()),
                                          .dropped = std::span(all).subspan(rendered.size()),
                                          .prunes = options_.prunes});
  for (auto* members : {&rendered, &revision_.dropped}) {
    for (Member& member : *members) {
      member.opens_data |= pruning.keys_to_data.contains(key_of(member));
    }
  }
  refusal_ = pruning.refusal;
  outlook_ = {};
  for (std::size_t i = 0; i < pruning.rulings.size(); ++i) {
    outlook_.add(steps[rendered.size() + i], pruning.rulings[i]);
  }
}

Sweep Deploy::run() {
  const std::vector<Action> actions = actions_for(plan_, survey_, options_.wait);
  const auto after_setup = std::ranges::find_if_not(actions, is_setup);
  const bool prechecks = options_.prechecks && !session_.is_dry_run();
  const ServerDryRun dry_run(plan_, survey_, prechecks ? actions : std::span<const Action>());
  require_none(dry_run.at_once(session_.cluster()), "nothing was changed");
  provide_namespace(plan_, survey_, lease_.owner().ns, session_);

  ReleaseStatus release_status{.is_installed = lease_.has_record()
                                                   ? lease_.release_status().is_installed
                                                   : plan_.event != Event::install,
                               .objects = static_cast<std::size_t>(std::ranges::count(
                                   revision_.contents.members, Role::ordinary, &Member::role)),
                               .event = plan_.event};
  while_holding(lease_, [&] {
    lease_.write(release_status, ahead_);
    run_actions({actions.begin(), after_setup}, session_);
    require_none(dry_run.after_setup(session_.cluster()), "no task was run");
    run_actions({after_setup, actions.end()}, session_);

    release_status.is_installed = true;
    review_dropped();  // The run may have created an object that the record has under another key.
    if (!outlook_.doomed.empty()) {
      lease_.write(release_status, pack(revision_.with(revision_.dropped)));
      session_.progress().stage("prune");
      remove_in_groups(outlook_.doomed, session_);
    }
    std::vector<Member> remaining;
    for (const auto& [reason, steps] : outlook_.kept) {
      std::ranges::transform(steps, std::back_inserter(remaining), [&](const Step* step) {
        return revision_.dropped[step->id - revision_.contents.members.size()];
      });
    }
    release_status.state = RunState::finished;
    lease_.write(release_status, pack(revision_.with(remaining)));
  });
  return outlook_;
}

}  // namespace hookfilter
