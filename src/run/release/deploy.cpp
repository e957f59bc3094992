#include "run/release/deploy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.hpp"
#include "run/runner.hpp"

namespace hookfilter {
namespace {

/// The delete hooks of a new version may need its objects, so those of the old one stay for now. So
/// do the digests of the tasks, which have yet to succeed.
Contents ahead_of(const Revision& revision, const Lease& lease, std::span<const Member> recorded) {
  Contents contents = revision.with(revision.dropped);
  std::map<MemberKey, std::string> digests;
  for (const Member& member : recorded) {
    digests[key_of(member)] = member.digest;
  }
  for (Member& member : contents.members) {
    const auto known = digests.find(key_of(member));
    member.digest = known != digests.end() ? known->second : member.digest.empty() ? "" : "new";
  }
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
      options_(std::move(options)),
      recorded_(lease.contents().members),
      revision_(revise(recorded_, plan, deletion, lease.owner().ns, options_.kinds)),
      members_({.members = revision_.with(revision_.dropped).members}, lease.owner().ns),
      actions_(actions_for(plan, survey, options_.wait)),
      dry_run_(plan, survey,
               options_.prechecks && !session.is_dry_run() ? actions_ : std::span<const Action>()) {
  review_dropped();
  ahead_ = pack(ahead_of(revision_, lease, recorded_));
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
                                          .prunes = options_.prunes,
                                          .is_whole_render = options_.is_whole_render});
  for (auto* members : {&rendered, &revision_.dropped}) {
    for (Member& member : *members) {
      member.opens_data |= pruning.keys_to_data.contains(key_of(member));
    }
  }
  refusal_ = pruning.refusal;
  if (const std::string& chart = lease_.release_status().chart.name;
      options_.is_whole_render && !chart.empty() && chart != options_.chart.name) {
    refusal_ = fmt::format(
        "the release {} is of the chart {}, and this is {}\nif it is to change its chart, add "
        "--trust-render",
        lease_.owner().release, chart, options_.chart.name);
  }
  outlook_ = {};
  for (std::size_t i = 0; i < pruning.rulings.size(); ++i) {
    outlook_.add(steps[rendered.size() + i], pruning.rulings[i]);
  }
}

std::optional<bool> Deploy::has_changed(const Step& task) const {
  const MemberKey key = key_of(member_of(task, lease_.owner().ns));
  const auto known =
      std::ranges::find_if(recorded_, [&](const Member& member) { return key_of(member) == key; });
  if (known == recorded_.end()) {
    return lease_.has_record() ? std::optional(true) : std::nullopt;
  }
  return known->digest.empty()
             ? std::nullopt
             : std::optional(known->digest != task_digest(*plan_.inventory, *task.item));
}

void Deploy::precheck() const {
  require_none(dry_run_.at_once(session_.cluster()), "nothing was changed");
}

Sweep Deploy::run() {
  const auto after_setup = std::ranges::find_if_not(actions_, is_setup);
  precheck();
  provide_namespace(plan_, survey_, lease_.owner().ns, session_);

  ReleaseStatus release_status{
      .is_installed = lease_.has_record() ? lease_.release_status().is_installed
                                          : plan_.event != Event::install,
      .objects = static_cast<std::size_t>(
          std::ranges::count(revision_.contents.members, Role::ordinary, &Member::role)),
      .event = plan_.event,
      .chart = options_.chart.name.empty() ? ChartId{lease_.release_status().chart.name}
                                           : options_.chart};
  while_holding(lease_, [&] {
    lease_.write(release_status, ahead_);
    run_actions({actions_.begin(), after_setup}, session_);
    require_none(dry_run_.after_setup(session_.cluster()), "no task was run");
    run_actions({after_setup, actions_.end()}, session_);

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
