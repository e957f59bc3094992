#include <map>
#include <set>
#include <unordered_map>

#include "infer/clues.hpp"
#include "model/words.hpp"
#include "plan/verify.hpp"

namespace hookfilter {
namespace {

using Tasks = std::span<const StepId>;

class Races {
 public:
  Races(const Plan& plan, const Requirements& requirements, std::span<const Timing> timings)
      : steps_(steps_by_id(plan)), timings_(timings) {
    for (const Requirement& one : requirements.all) {
      // A task that polls for another keeps the order by itself.
      if (one.reason == Reason::waits && one.strength == Strength::seen &&
          steps_[one.user]->is_task()) {
        earlier_[one.user].insert(steps_[one.needed]->item);
      }
    }
    for (const Step& step : plan.steps) {
      if (!step.after.empty()) {
        earlier_[step.id].insert(step.after.begin(), step.after.end());
      }
    }
  }

  /// The stretches of `tasks` in which the target does not keep their order. A stretch ends where
  /// every task so far is sure to complete before any later one starts.
  std::vector<Tasks> tangles_in(Tasks tasks) {
    const auto completed = count_completed(tasks);
    std::vector<Tasks> tangles;
    std::size_t end = tasks.size();
    std::size_t least = tasks.size();
    for (std::size_t begin = tasks.size(); begin-- > 0;) {
      least = std::min(least, completed.at(tasks[begin]));
      if (least == begin) {
        if (end - begin > 1) {
          tangles.push_back(tasks.subspan(begin, end - begin));
        }
        end = begin;
      }
    }
    std::ranges::reverse(tangles);
    return tangles;
  }

  /// Whether the chart gives these tasks one wave in the target's own terms, and so no order.
  [[nodiscard]] bool is_authors_race(Tasks tangle) const {
    const std::optional<Wave> wave = steps_[tangle.front()]->authors_wave;
    return wave && std::ranges::all_of(tangle, [&](StepId task) {
             return steps_[task]->item->is_argo_hook() && steps_[task]->authors_wave == wave;
           });
  }

 private:
  /// For each of `tasks`, how many from the front of that list are sure to complete before it
  /// starts.
  std::unordered_map<StepId, std::size_t> count_completed(Tasks tasks) {
    std::vector<StepId> played(tasks.begin(), tasks.end());
    std::ranges::sort(played, {},
                      [&](StepId task) { return std::pair(timings_[task].applied, steps_[task]); });
    std::unordered_map<StepId, std::size_t> counts;
    std::unordered_map<const Item*, std::size_t> passed_on;
    std::size_t ahead = 0;
    // No task comes before itself, which ends both inner loops.
    for (const StepId task : played) {
      const auto is_ahead = [&](StepId other) {
        return timings_[other].applied < timings_[task].applied;
      };
      while (is_ahead(tasks[ahead])) {
        ++ahead;
      }
      const std::set<const Item*>& earlier = earlier_[task];
      std::size_t count = ahead;
      for (const Item* other : earlier) {
        count = std::max(count, passed_on[other]);
      }
      while (tasks[count] != task &&
             (is_ahead(tasks[count]) || earlier.contains(steps_[tasks[count]]->item))) {
        ++count;
      }
      counts[task] = passed_on[steps_[task]->item] = count;
    }
    return counts;
  }

  std::vector<const Step*> steps_;
  std::span<const Timing> timings_;
  std::map<StepId, std::set<const Item*>> earlier_;
};

/// How much it matters to a pre-upgrade task that an object is updated before it runs.
enum class Stake : std::uint8_t { none, store, application };

Stake stake_of(const Object& object) {
  const bool is_store = object.holds_data() || object.traits.ready == Kind::Ready::stateful_set ||
                        is_named_as_store(object);
  const bool keeps_running = object.is_active() && !object.runs_to_completion();
  return !keeps_running ? Stake::none : is_store ? Stake::store : Stake::application;
}

/// A migration is as happy with the new version of its database. A backup is there for the old one.
bool minds_update(const Object& task, Stake stake) {
  return stake == Stake::application ||
         (stake == Stake::store && (!works_on_database(task) || backs_up(task)));
}

/// Whether the author orders these tasks by other means than Helm's: each but the first holds
/// itself back in an init container, in a chart whose tasks wait for each other by name.
bool waits_by_itself(Tasks tangle, Tasks run, std::span<const Step* const> steps) {
  const auto holds_back = [](const Container& container) {
    return container.is_init && std::ranges::any_of(container.environment, [](const Variable& one) {
             return speaks_of_waiting(one.name);
           });
  };
  return std::ranges::all_of(tangle.subspan(1),
                             [&](StepId task) {
                               return std::ranges::any_of(steps[task]->object().spec.containers,
                                                          holds_back);
                             }) &&
         std::ranges::any_of(run, [&](StepId task) { return !steps[task]->item->waits.empty(); });
}

/// One output has one place for each task, and Helm may have one for the install and another for
/// an upgrade.
void check_later_syncs(const Plan& plan, std::vector<Unmet>& unmet) {
  std::map<ScopeId, const Step*> updated;  // Of what has come ahead so far, what matters most.
  for (const Step& step : plan.steps) {
    if (!step.item->hook && step.cause) {
      const Step*& last = updated[step.item->scope];
      last = last != nullptr && stake_of(last->object()) >= stake_of(step.object()) ? last : &step;
    }
    if (!step.is_task() || step.is_fixed()) {
      continue;
    }
    const Hook& hook = step.item->as_hook();
    if (const Step* object = updated[step.item->scope];
        object != nullptr && !hook.lists(Event::install) && hook.lists(Event::upgrade) &&
        step.phase == Phase::pre && step.home == Phase::pre) {
      unmet.push_back({.fault = Unmet::Fault::overtaken,
                       .steps = {step.id, object->id},
                       .is_minor = !minds_update(step.object(), stake_of(object->object()))});
    } else if (hook.has_two_phases()) {
      unmet.push_back({.fault = Unmet::Fault::misplaced,
                       .steps = {step.id},
                       .event = step.home == Phase::pre ? Event::install : Event::upgrade});
    }
  }
}

}  // namespace

std::vector<Unmet> verify_tasks(const Plan& plan, const Requirements& requirements,
                                std::span<const Timing> timings) {
  std::vector<Unmet> unmet;
  Races races(plan, requirements, timings);
  const std::vector<const Step*> steps = steps_by_id(plan);
  std::map<StepId, std::size_t> reported_in;  // For each task, the number of the install's race.
  for (const TaskRun& run : requirements.runs) {
    for (const Tasks tangle : races.tangles_in(run.tasks)) {
      const std::size_t known = reported_in[tangle.front()];
      const auto is_known = [&](StepId task) { return known != 0 && reported_in[task] == known; };
      if (std::ranges::all_of(tangle, is_known) || races.is_authors_race(tangle)) {
        continue;
      }
      unmet.push_back({Unmet::Fault::race,
                       {tangle.begin(), tangle.end()},
                       nullptr,
                       run.event,
                       waits_by_itself(tangle, run.tasks, steps)});
      for (const StepId task : run.event == Event::install ? tangle : Tasks()) {
        reported_in[task] = unmet.size();
      }
    }
  }
  if (plan.event == Event::sync) {
    check_later_syncs(plan, unmet);
  }
  return unmet;
}

}  // namespace hookfilter
