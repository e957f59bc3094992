#include "plan/parting.hpp"

#include <map>
#include <set>

#include "plan/stages.hpp"

namespace hookfilter {
namespace {

class Parting {
 public:
  Parting(Plan& plan, const Requirements& requirements)
      : requirements_(requirements), steps_(steps_by_id(plan)), users_(requirements.vertices) {
    // The vertices from `requirements.steps` on are groups, even where a later step has that id.
    steps_.resize(requirements.steps);
    steps_.resize(requirements.vertices);
    for (const Requirement& one : requirements.all) {
      if (one.strength > Strength::doubt) {
        users_[one.needed].push_back(&one);
      }
    }
  }

  /// The steps of `wave` that have to follow the rest.
  [[nodiscard]] std::set<Step*> followers(std::span<const Step> wave) const {
    std::map<ScopeId, std::vector<const Requirement*>> waits;
    for (const Step& step : wave) {
      for (const Requirement* one : waits_for(step)) {
        waits[step.item->scope].push_back(one);
      }
    }
    std::set<Step*> found;
    for (auto& [release, open] : waits) {
      found.merge(held_up_by(std::move(open), wave.front().wave));
    }
    add_claims(found);
    return found;
  }

 private:
  /// The users of `open` in `wave`, with what depends on them. Empty if they cannot all move.
  [[nodiscard]] std::set<Step*> held_up_by(std::vector<const Requirement*> open, Wave wave) const {
    std::set<Vertex> fallible;
    for (const Requirement* one : open) {
      fallible.insert(one->needed);
    }
    std::set<Step*> found;
    std::set<Vertex> seen;
    while (!open.empty()) {
      const Requirement& one = *open.back();
      open.pop_back();
      Step* user = steps_[one.user];
      if ((user != nullptr && user->wave != wave) || one.reason == Reason::binds ||
          !seen.insert(one.user).second) {
        continue;
      }
      if (user != nullptr && (user->object().is_user() || one.reason == Reason::scales)) {
        if (fallible.contains(user->id) || user->is_fixed() || user->authors_wave) {
          return {};
        }
        found.insert(user);
      }
      if (one.reason != Reason::may_call || !is_for_later_task(one.user, wave)) {
        open.insert(open.end(), users_[one.user].begin(), users_[one.user].end());
      }
    }
    return found;
  }

  /// The groups of what the post tasks may call form one chain, which need not be followed further.
  [[nodiscard]] bool is_for_later_task(Vertex group, Wave wave) const {
    return steps_[group] == nullptr &&
           std::ranges::any_of(users_[group], [&](const Requirement* one) {
             return steps_[one->user] != nullptr && steps_[one->user]->wave > wave;
           });
  }

  /// A guess that workloads need a task does not count: the task may as well call them.
  [[nodiscard]] std::vector<const Requirement*> waits_for(const Step& step) const {
    std::vector<const Requirement*> waits;
    if (step.id >= requirements_.steps || step.placement == Placement::earlier_run) {
      return waits;
    }
    const bool may_be_refused =
        step.object().is_custom_resource() && (step.has_late_kind || step.is_admitted);
    for (const Requirement* one : users_[step.id]) {
      const Step* user = steps_[one->user];
      if (step.is_task() ? one->reason == Reason::waits && user != nullptr && !user->is_task()
                         : may_be_refused && one->reason != Reason::may_call) {
        waits.push_back(one);
      }
    }
    return waits;
  }

  /// A claim may not bind before its first Pod is there.
  void add_claims(std::set<Step*>& followers) const {
    std::set<Step*> claims;
    for (const Step* step : followers) {
      for (const Requirement* one : users_[step->id]) {
        if (Step* claim = steps_[one->user];
            one->reason == Reason::binds && claim->wave == step->wave && !claim->is_fixed()) {
          claims.insert(claim);
        }
      }
    }
    for (Step* claim : claims) {
      if (std::ranges::none_of(users_[claim->id], [&](const Requirement* one) {
            Step* user = steps_[one->user];
            return user != nullptr && user->wave <= claim->wave && user->object().is_active() &&
                   !followers.contains(user);
          })) {
        followers.insert(claim);
      }
    }
  }

  const Requirements& requirements_;
  std::vector<Step*> steps_;                            ///< By vertex; nullptr for a group.
  std::vector<std::vector<const Requirement*>> users_;  ///< By the needed vertex.
};

}  // namespace

void part_waiters(Plan& plan, const Requirements& requirements) {
  if (!deploys(plan.event)) {
    return;
  }
  const Parting parting(plan, requirements);
  const std::vector<std::span<const Step>> waves = waves_of(plan.steps);
  std::map<Wave, std::set<Step*>> followers;
  for (std::size_t i = 0; i < waves.size(); ++i) {
    // The chart's own waves leave no room between them.
    const bool ends_main = i + 1 == waves.size() || waves[i + 1].front().phase == Phase::post;
    if (waves[i].front().phase >= Phase::main && ends_main) {
      followers[waves[i].front().wave] = parting.followers(waves[i]);
    }
  }
  Wave added = 0;
  auto parted = followers.begin();
  for (Step& step : plan.steps) {
    for (; parted != followers.end() && parted->first < step.wave; ++parted) {
      added += parted->second.empty() ? 0 : 1;
    }
    if (parted != followers.end() && parted->second.contains(&step)) {
      step.phase = Phase::post;
      step.is_postponed = step.moved = true;
      step.stored_wave.reset();
      ++step.wave;
    }
    step.wave += added;
  }
  list_steps(plan);
}

}  // namespace hookfilter
