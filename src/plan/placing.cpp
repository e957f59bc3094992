#include "plan/placing.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "model/uses.hpp"
#include "plan/parting.hpp"

namespace hookfilter {
namespace {

/// A target that waits for a claim before its first user has started may wait forever. An ordinary
/// claim stays wherever its author has it in main.
void keep_claims_with_users(Plan& plan, const Requirements& requirements,
                            std::vector<Slot>& slots) {
  if (!plan.target.waits_for_workloads || plan.target.picks_hooks() || !deploys(plan.event)) {
    return;
  }
  const std::vector<Step*> steps = steps_by_id(plan);
  std::map<StepId, StepId> first_users;
  std::set<Vertex> needed_earlier;
  for (const Requirement& one : requirements.all) {
    if (one.reason == Reason::binds) {
      StepId& first = first_users.try_emplace(one.user, one.needed).first->second;
      first = slots[one.needed] < slots[first] ? one.needed : first;
    } else if (one.reason == Reason::needs) {
      needed_earlier.insert(one.needed);
    }
  }
  for (const auto& [id, user] : first_users) {
    Step& claim = *steps[id];
    if (slots[id] < slots[user] && !claim.is_fixed() && !needed_earlier.contains(id) &&
        (claim.item->hook || slots[user] >= kAfterMain)) {
      slots[id] = slots[user];
      claim.cause = {Reason::uses, user, steps[user]->item};
    }
  }
}

/// Where each phase is delivered on its own, support that has left its phase is given again to each
/// later phase that would lack it.
void restock_support(Plan& plan, const Stages& stages, std::vector<Slot>& slots) {
  std::map<Identity, Step> gone;
  std::map<Identity, std::map<Phase, Lifetime>> present;
  std::map<Phase, std::vector<std::pair<Slot, const Item*>>> users;
  for (const Step& step : plan.steps) {
    const Phase phase = stages.phase_at(slots[step.id]);
    if (step.item->role == Role::support) {
      present[step.item->identity][phase] = step.lifetime;
      if (phase < step.home) {
        gone.try_emplace(step.item->identity, step);
      }
    } else if (step.is_task()) {
      users[phase].emplace_back(slots[step.id], step.item);
    }
  }
  if (gone.empty() || plan.target.delivery == Delivery::at_once) {
    return;
  }
  for (auto& [phase, tasks] : users) {
    std::ranges::sort(tasks);
    UseWalk walk(*plan.inventory);
    for (const auto& [slot, task] : tasks) {
      for (const Use& use : walk.next(*task)) {
        const auto original = gone.find(use.identity);
        if (original == gone.end() || present[use.identity].begin()->first > phase ||
            (phase != original->second.home &&
             original->second.lifetime != Lifetime::until_success) ||
            !present[use.identity].try_emplace(phase, original->second.lifetime).second) {
          continue;
        }
        slots.push_back(std::min(slot, stages.slots[original->second.id]));
        Step& copy = plan.add(original->second);
        copy.moved = phase != copy.home;
        copy.cause.reset();
      }
    }
  }
}

/// Saves waves. Once a task has left, the hooks on either side of it share a stage. And the support
/// of a task's stage joins what has come ahead of that task.
void close_gaps(const Plan& plan, const Requirements& requirements, const Stages& stages,
                std::vector<Slot>& slots) {
  std::map<Slot, std::vector<const Step*>> members;
  for (const Step& step : plan.steps) {
    members[slots[step.id]].push_back(&step);
  }
  std::set<Vertex> gated;
  for (const Requirement& one : requirements.all) {
    if (one.gate == Gate::start && one.until == Until::ready && one.strength > Strength::habit) {
      gated.insert(one.user);
    }
  }
  const auto is_plain_support = [&](const Step* step) {
    return !step->object().is_user() && !step->object().is_claim() &&
           !step->object().spec.is_token && !step->cause && !step->is_postponed &&
           !gated.contains(step->id);
  };
  const auto move = [&](const std::vector<const Step*>& steps, Slot slot) {
    for (const Step* step : steps) {
      std::erase(members[slots[step->id]], step);
      members[slots[step->id] = slot].push_back(step);
    }
  };
  for (std::size_t i = 1; i < stages.all.size(); ++i) {
    const Stage& stage = stages.all[i];
    const Slot before = stages.all[i - 1].slot;
    if (stage.phase == Phase::main || stage.is_numbered || !members.contains(stage.slot)) {
      continue;
    }
    const bool has_gap = std::prev(members.lower_bound(stage.slot))->first == before;
    if (stage.follows_task && members.contains(before) && has_gap &&
        std::ranges::all_of(members[before], is_plain_support)) {
      move(std::exchange(members[before], {}), stage.slot);
    }
    if (members.contains(stage.slot - 1)) {
      std::vector<const Step*> support;
      std::ranges::copy_if(members[stage.slot], std::back_inserter(support), is_plain_support);
      move(support, stage.slot - 1);
    }
  }
}

/// Tasks of one wave are listed in the order that they need, and so is a token after its account.
void record_order_within_waves(Plan& plan, const Requirements& requirements,
                               std::span<const Slot> slots) {
  const std::vector<Step*> steps = steps_by_id(plan);
  for (const Requirement& one : requirements.all) {
    if (std::max(one.user, one.needed) >= requirements.steps ||
        slots[one.user] != slots[one.needed] || one.strength == Strength::doubt ||
        one.is_met_already) {
      continue;
    }
    Step& user = *steps[one.user];
    if (one.until == Until::ready ? user.is_task() && steps[one.needed]->is_task()
                                  : one.gate == Gate::start) {
      user.follows.push_back(one.needed);
    }
  }
}

void record_earlier_tasks(Plan& plan) {
  const std::vector<Step*> steps = steps_by_id(plan);
  for (Step& step : plan.steps) {
    for (const StepId earlier : step.follows) {
      if (step.is_task() && steps[earlier]->is_task() && steps[earlier] < &step &&
          plan.target.orders_within_wave() && !holds(step.after, steps[earlier]->item)) {
        step.after.push_back(steps[earlier]->item);
      }
    }
  }
}

/// Even a target that waits for nothing else has to wait for what a step must not start without,
/// and for what has come ahead to answer its calls. Only the first step to need each records it.
class Preconditions {
 public:
  Preconditions(Plan& plan, const Requirements& requirements)
      : steps_(steps_by_id(plan)), needs_(requirements.vertices), first_group_(requirements.steps) {
    for (const Requirement& one : requirements.all) {
      needs_[one.user].push_back(&one);
    }
    unopened_ = needs_;
  }

  void record(Step& step) {
    // Each entry is a requirement, and the reason for which `step` waits for it.
    std::vector<std::pair<const Requirement*, Reason>> open;
    for (const Requirement* one : needs_[step.id]) {
      step.has_late_kind |= one->reason == Reason::defines;
      step.is_admitted |= one->reason == Reason::admits;
      if (one->until == Until::ready && one->strength > Strength::habit &&
          (one->gate == Gate::start || (one->reason == Reason::calls && step.item->hook))) {
        open.emplace_back(one, one->reason);
      }
    }
    for (std::size_t next = 0; next < open.size(); ++next) {
      const auto [one, reason] = open[next];
      const Step* needed = one->needed < first_group_ ? steps_[one->needed] : nullptr;
      if (needed != nullptr && (needed > &step || (reason == Reason::calls && !needed->cause))) {
        continue;
      }
      if (needed != nullptr) {
        step.preconditions.push_back({reason, needed->id, needed->item});
      }
      for (const Requirement* further : std::exchange(unopened_[one->needed], {})) {
        if (needed == nullptr || further->reason == Reason::answers ||
            (further->reason == Reason::calls && reason == Reason::calls)) {
          open.emplace_back(further, reason);
        }
      }
    }
  }

 private:
  std::vector<Step*> steps_;
  std::vector<std::vector<const Requirement*>> needs_;  ///< By vertex.
  std::vector<std::vector<const Requirement*>> unopened_;
  Vertex first_group_;
};

}  // namespace

void place_steps(Plan& plan, const Requirements& requirements, const Stages& stages,
                 std::vector<Slot> slots) {
  keep_claims_with_users(plan, requirements, slots);
  bool has_changed = false;
  for (Step& step : plan.steps) {
    const Slot slot = slots[step.id];
    step.is_postponed &= slot >= kAfterMain;
    if (slot == stages.slots[step.id]) {
      step.cause.reset();
      continue;
    }
    has_changed = step.moved = true;
    step.stored_wave.reset();
  }
  if (has_changed) {
    restock_support(plan, stages, slots);
  }
  if (has_changed && !plan.target.picks_hooks()) {
    close_gaps(plan, requirements, stages, slots);
  }
  record_order_within_waves(plan, requirements, slots);
  assign_waves(plan, stages, slots);
  record_earlier_tasks(plan);
  Preconditions preconditions(plan, requirements);
  for (Step& step : plan.steps) {
    if (step.id < requirements.steps) {
      preconditions.record(step);
    }
  }
  if (plan.target.reports_failure_late) {
    part_waiters(plan, requirements);
  }
}

}  // namespace hookfilter
