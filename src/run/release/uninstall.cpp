#include "run/release/uninstall.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "run/release/revision.hpp"
#include "run/runner.hpp"

namespace hookfilter {
namespace {

/// Under Helm the hooks of earlier events stay, so a post-delete task may use them. These cannot
/// wait: they need an operator or a backend, or their Pods hold on to a claim.
bool goes_before_post(const Member& member, const Object& object) {
  return member.role == Role::ordinary || object.is_admission_backend() ||
         object.is_custom_resource() || object.is_active() || object.kind == "CronJob";
}

bool has_identity(const Plan& plan, Identity identity) {
  return std::ranges::any_of(plan.steps,
                             [&](const Step& step) { return step.item->identity == identity; });
}

std::unordered_set<Identity> dropped_by(std::span<const Move> moves, const Inventory& inventory,
                                        std::vector<std::string>& warnings) {
  std::unordered_set<Identity> dropped;
  for (const auto& [pattern, phase] : moves) {
    if (phase) {
      continue;
    }
    const std::vector<Pattern::Match> matches = pattern.matches(inventory);
    if (matches.empty()) {
      warnings.push_back(fmt::format("--move {} matches nothing in the record", pattern.text()));
    }
    for (const auto& [item, is_accidental] : matches) {
      if (!is_accidental) {
        dropped.insert(item->identity);
      }
    }
  }
  return dropped;
}

}  // namespace

Uninstall::Uninstall(const Roster& roster, Lease& lease, Session& session,
                     std::span<const Move> moves, bool takes_ownership)
    : roster_(roster),
      lease_(lease),
      session_(session),
      intent_{
          .claim = {lease.owner(), takes_ownership, [](const Step& /*hook*/) { return true; }}} {
  spared_ = dropped_by(moves, roster.inventory(), warnings_);
  outlook_ = look_at(roster.members());
  if (!lease.release_status().is_emptying) {
    pre_ = hooks_to_run(Phase::pre);
  }
  post_ = hooks_to_run(Phase::post);
}

/// Whether dropping a member only keeps it from running, and does not keep it in the cluster.
bool Uninstall::is_mere_hook(const Step& member) const {
  const Role role = roster_.member(member).role;
  const auto runs_in = [&](Phase phase) {
    return has_identity(roster_.hooks(phase), member.item->identity);
  };
  return role == Role::task ||
         (role == Role::support && (runs_in(Phase::pre) || runs_in(Phase::post)));
}

Sweep Uninstall::look_at(const Steps& members) const {
  const std::vector<NodePtr> live = session_.cluster().get(members);
  Sweep result;
  for (std::size_t i = 0; i < members.size(); ++i) {
    result.add(members[i],
               ruling_on({roster_.member(*members[i]), live[i]}, Occasion::remove, lease_.owner()));
  }
  std::erase_if(result.doomed, [&](const Step* step) {
    const bool is_spared = spared_.contains(step->item->identity) && !is_mere_hook(*step);
    if (is_spared) {
      result.kept["dropped by --move"].push_back(step);
    }
    return is_spared;
  });
  return result;
}

/// A member that `task` cannot start without, and that neither exists nor comes with it.
const Step* Uninstall::lacking(const Step& task, const Plan& hooks) const {
  const std::string ns = member_of(task, lease_.owner().ns).ns;
  for (const auto& [target, optional, is_mounted] : task.object().spec.references) {
    const Step* needed = roster_.find({target.group, target.kind, ns, target.name});
    if (!optional && needed != nullptr && !has_identity(hooks, needed->item->identity) &&
        !session_.cluster().get({needed}).front()) {
      return needed;
    }
  }
  return nullptr;
}

Plan Uninstall::hooks_to_run(Phase phase) {
  const Plan all = roster_.hooks(phase);
  Plan plan = all;
  std::erase_if(plan.steps, [&](const Step& step) {
    const bool may_lack = step.is_task() && !lease_.release_status().is_installed;
    const Step* lacked = may_lack ? lacking(step, all) : nullptr;
    if (lacked != nullptr) {
      warnings_.push_back(fmt::format("{} is not run, because it needs {}, which does not exist",
                                      step.label(), lacked->label()));
    }
    return lacked != nullptr || spared_.contains(step.item->identity);
  });
  validate_names(plan);
  require_consent(survey(plan, session_, intent_));
  return plan;
}

Steps Uninstall::tasks() const {
  Steps steps;
  for (const Plan* plan : {&pre_, &post_}) {
    for (const Step& step : plan->steps) {
      if (step.is_task()) {
        steps.push_back(&step);
      }
    }
  }
  return steps;
}

void Uninstall::run_hooks(const Plan& hooks) {
  const Survey found = survey(hooks, session_, intent_);
  run_actions(actions_for(hooks, found, WorkloadWait::never), session_);
}

void Uninstall::remove_the_rest() {
  Steps members = roster_.members();
  std::erase_if(members, [&](const Step* step) {
    return goes_before_post(roster_.member(*step), step->object()) &&
           !has_identity(post_, step->item->identity);
  });
  const Sweep rest = look_at(members);
  session_.progress().stage("hooks");
  remove_in_groups(rest.doomed, session_);
  for (const auto& [reason, steps] : rest.kept) {
    Steps& listed = outlook_.kept[reason];
    std::ranges::copy_if(steps, std::back_inserter(listed),
                         [&](const Step* step) { return !holds(listed, step); });
  }
}

void Uninstall::run() {
  ReleaseStatus release_status = lease_.release_status();
  release_status.event = Event::remove;
  release_status.state = RunState::running;
  while_holding(lease_, [&] {
    if (!pre_.steps.empty()) {
      lease_.write(release_status);
      run_hooks(pre_);
      outlook_ = look_at(roster_.members());
    }
    release_status.is_installed = false;
    release_status.is_emptying = true;
    lease_.write(release_status);

    Steps first = outlook_.doomed;
    std::erase_if(first, [&](const Step* step) {
      return !goes_before_post(roster_.member(*step), step->object());
    });
    session_.progress().stage("wave 0 (main)");
    remove_in_groups(first, session_);
    run_hooks(post_);
    remove_the_rest();
    lease_.erase();
  });
}

}  // namespace hookfilter
