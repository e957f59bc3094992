#include "run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/text.hpp"

namespace hookfilter {
namespace {

bool has_ttl(const Step& step) { return step.is_task() && !step.object().spec.ttl.empty(); }

class Runner {
 public:
  Runner(const Plan& plan, Survey survey, Session& session, WorkloadWait wait)
      : plan_(plan),
        survey_(std::move(survey)),
        session_(session),
        wait_(wait),
        installed_(plan.inventory->identities) {
    for (const Item& item : plan.inventory->items) {
      if (!item.hook || item.role == Role::durable) {
        installed_[item.identity] = &item;
      }
    }
  }

  void run() {
    try {
      run_phases();
    } catch (const WaitFailure& failure) {
      try {
        restore_ttls();
        remove(spent_);
      } catch (const Failure& second) {
        throw Failure(fmt::format("{}\ncleaning up failed too: {}", failure.what(), second.what()));
      }
      throw;
    }
  }

 private:
  void run_phases() {
    if (!survey_.taken_over.empty()) {
      enter(plan_.steps.front());
      session_.take_over(survey_.taken_over);
    }
    run_steps(steps_of(Phase::setup));
    run_steps(steps_of(Phase::pre));
    clean_up();
    if (plan_.event == Event::remove) {
      remove_main();
    } else {
      apply_main();
    }
    if (wait_ == WorkloadWait::before_post) {
      await_workloads_before_post();
    }
    run_steps(steps_of(Phase::post));
    if (wait_ == WorkloadWait::after_post) {
      await_workloads();
    }
    clean_up();  // Only now: a workload that polls for a task would miss one that went at once.
  }

  [[nodiscard]] Steps steps_of(Phase phase) const {
    Steps steps;
    for (const Step& step : plan_.steps) {
      if (step.phase() == phase) {
        steps.push_back(&step);
      }
    }
    return steps;
  }

  [[nodiscard]] bool exists(const Step& step) const {
    return survey_.live.contains(step.item->identity);
  }

  /// Whether no delete policy may touch it. A delete or test hook that shares its identity with an
  /// installed object must not take that object with it.
  [[nodiscard]] bool is_protected(const Step& step) const {
    if (step.object().is_crd() || step.is_lasting() || step.item->role == Role::durable) {
      return true;
    }
    const Item* twin = installed_[step.item->identity];
    if (twin == nullptr || step.is_task()) {
      return false;
    }
    const bool twin_is_gone = step.bundle() == Bundle{Event::remove, Phase::post} && !twin->hook &&
                              !twin->object.is_kept() && !twin->object.is_setup();
    return !twin_is_gone;
  }

  /// Whether a repair brought it ahead of main. If an earlier release has it, the task finds that
  /// one, as under Helm, and it is updated with main.
  [[nodiscard]] bool waits_for_main(const Step& step) const {
    return !step.item->hook && step.phase() == Phase::pre && !step.pinned && exists(step);
  }

  void enter(const Step& step) {
    if (current_ == nullptr || current_->wave != step.wave) {
      flush();
      session_.progress().wave(step);
    }
    current_ = &step;
  }

  void queue(const Step& step) {
    const bool is_forced = holds(survey_.taken_over, &step);
    if (!queue_.empty() && queue_.back().is_forced != is_forced) {
      flush();
    }
    Manifest& manifest = queue_.emplace_back(Manifest{&step, step.repairs, is_forced});
    if (const auto kept = survey_.kept_values.find(step.item); kept != survey_.kept_values.end()) {
      manifest.changes.insert(manifest.changes.end(), kept->second.begin(), kept->second.end());
    }
    // A TTL could take the result away before we have read it, so the Job gets it afterwards.
    if (has_ttl(step)) {
      manifest.changes.push_back({{"spec", "ttlSecondsAfterFinished"}, std::nullopt});
    }
    survey_.live.try_emplace(step.item->identity, std::make_shared<const Node>());
  }

  void flush() { session_.apply(std::exchange(queue_, {})); }

  void remove(const Steps& steps) {
    flush();
    session_.remove(steps);
    for (const Step* step : steps) {
      survey_.live.erase(step->item->identity);
    }
  }

  void run_steps(const Steps& steps) {
    for (auto next = steps.begin(); next != steps.end(); ++next) {
      try {
        run_step(**next);
      } catch (const WaitFailure&) {
        for (const Step* rest : std::span(next + 1, steps.end())) {
          if (rest->is_task()) {
            session_.progress().verdict(*rest, Verdict::skipped);
          }
        }
        throw;
      }
    }
    flush();
  }

  void run_step(const Step& step) {
    enter(step);
    if (step.item->hook && step.item->hook->expects_failure) {
      session_.progress().verdict(step, Verdict::skipped);
    } else if (!is_protected(step)) {
      run_hook(step);
    } else if (waits_for_main(step)) {
      postponed_.push_back(&step);
    } else if (exists(step) && (step.create_once || !deploys(plan_.event))) {
      session_.progress().act(Act::keep, {&step});
    } else {
      queue(step);
    }
  }

  /// Whether an earlier version of the hook exists and has to go first: by its policy, because it
  /// is going anyway, or because a run ended before it could clean up.
  [[nodiscard]] bool is_in_the_way(const Step& hook) const {
    if (!exists(hook)) {
      return false;
    }
    const Node& live = *survey_.live.at(hook.item->identity);
    return hook.policy.before_creation || !live["metadata"]["deletionTimestamp"].is_null() ||
           (hook.is_task() && hook.policy.on_success &&
            readiness(hook, &live).state == Readiness::State::done);
  }

  void run_hook(const Step& step) {
    if (is_in_the_way(step)) {
      remove({&step});
    }
    if (step.is_task()) {
      run_task(step);
    } else {
      queue(step);
    }
    if (step.policy.on_success) {
      spent_.push_back(&step);
    }
  }

  void run_task(const Step& task) {
    flush();  // kubectl goes on after an error, and a task must not start without its support.
    const bool is_leftover = exists(task);
    queue(task);
    flush();
    try {
      session_.await_ready({&task});
    } catch (const WaitFailure& failure) {
      session_.progress().verdict(task, Verdict::failed);
      if (task.policy.on_failure) {
        spent_.insert(spent_.begin(), &task);  // Helm deletes it ahead of the earlier ones.
      } else if (has_ttl(task)) {
        expiring_.push_back(&task);
      } else if (!task.policy.before_creation) {
        throw WaitFailure(
            fmt::format("{}\n{}its delete policy keeps it, so delete {} before running it again",
                        failure.what(), is_leftover ? "it is left from an earlier run, and " : "",
                        task.label()),
            failure.timed_out());
      }
      throw;
    }
    session_.progress().verdict(task, Verdict::passed);
    if (has_ttl(task) && !task.policy.on_success) {
      expiring_.push_back(&task);
    }
    if (wait_ == WorkloadWait::never || task.phase() == Phase::pre) {
      restore_ttls();
    }
  }

  void restore_ttls() {
    for (const Step* job : std::exchange(expiring_, {})) {
      session_.restore_ttl(*job);
    }
  }

  /// Ends a phase that has succeeded. The hooks with `hook-succeeded` go last first, as under Helm.
  void clean_up() {
    restore_ttls();
    Steps steps;
    // Support that runs both with main and after it is one object.
    for (; !spent_.empty(); spent_.pop_back()) {
      if (std::ranges::find(steps, spent_.back()->item, &Step::item) == steps.end()) {
        steps.push_back(spent_.back());
      }
    }
    remove(steps);
  }

  void apply_main() {
    Steps steps = steps_of(Phase::main);
    // The hooks that run with main follow it, and the tasks among them keep Helm's order.
    std::ranges::stable_sort(steps, {}, [&](const Step* step) {
      const bool is_task = step->is_task();
      return std::tuple(!is_protected(*step), is_task, is_task ? step->item->hook->weight : 0,
                        is_task ? std::string_view(step->name()) : "");
    });
    if (!steps.empty()) {
      enter(*steps.front());
    }
    for (const Step* step : postponed_) {
      queue(*step);
    }
    run_steps(steps);
  }

  void remove_main() {
    if (const Steps steps = steps_of(Phase::main); !steps.empty()) {
      enter(*steps.front());
      remove(steps);
    }
  }

  void await_workloads() {
    Steps steps;
    for (const Step& step : plan_.steps) {
      const bool is_running = wait_ == WorkloadWait::after_post || step.phase() != Phase::post;
      if (is_running && is_protected(step) && !step.object().is_crd() && has_readiness(step)) {
        steps.push_back(&step);
      }
    }
    session_.await_ready(steps);
  }

  void await_workloads_before_post() {
    try {
      await_workloads();
    } catch (const WaitFailure& failure) {
      std::string message = failure.what();
      for (const Step* step : steps_of(Phase::post)) {
        if (step->is_task() && failure.timed_out()) {
          message += fmt::format("\n{} never started; if the workloads need it, add --move {}",
                                 step->label(), shell_word(step->object().label() + "=main"));
        }
      }
      throw WaitFailure(message, failure.timed_out());
    }
  }

  const Plan& plan_;
  Survey survey_;
  Session& session_;
  WorkloadWait wait_;
  std::vector<const Item*> installed_;  ///< By identity: the object that outlives its event.
  const Step* current_ = nullptr;
  std::vector<Manifest> queue_;  ///< To be applied in one call.
  Steps postponed_;
  Steps spent_;     ///< The hooks to delete when their phase ends.
  Steps expiring_;  ///< The finished Jobs that still lack their TTL.
};

}  // namespace

Consumer runner_consumer(WorkloadWait wait) {
  return {.waits_for_workloads = wait == WorkloadWait::before_post,
          .prunes = false,
          .replaces_tasks = true,
          .creates_once = true,
          .refuses_twins = false,
          .cleanup = Cleanup::at_end};
}

void run_plan(const Plan& plan, Survey survey, Session& session, WorkloadWait wait) {
  Runner(plan, std::move(survey), session, wait).run();
}

}  // namespace hookfilter
