// The rule about a task that calls a Service of its own chart which comes later.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/text.hpp"
#include "plan/clues.hpp"
#include "rules/checks.hpp"
#include "rules/guesses.hpp"
#include "rules/moves.hpp"

namespace hookfilter::checks {
namespace {

using Steps = std::vector<const Step*>;

/// Whether it is a task, or a workload that comes before main, and has the address of a Service.
bool is_early_caller(const Step& step) {
  return !step.item->calls.empty() && !step.item->was_filtered() && step.object().is_active() &&
         (step.is_task() || step.phase == Phase::pre) && !step.item->ignores("late-service");
}

bool share_a_claim(const Item& a, const Item& b) {
  return std::ranges::any_of(a.referents, [&](const Item* used) {
    return used != nullptr && used->object.is_claim() && holds(b.referents, used);
  });
}

class Callees {
 public:
  explicit Callees(const Plan& plan)
      : plan_(plan),
        outcome_(plan),
        index_(plan),
        grants_(*plan.inventory, &Use::granted),
        is_brought_(plan.ids) {
    for (const Step& step : plan.steps) {
      if (step.phase == Phase::pre && step.is_task() && has_rbac(step)) {
        last_with_rbac_[step.item->release] = &step;
      }
      for (const Call& call : step.item->calls) {
        if (step.phase == Phase::main && step.object().runs_to_completion() && call.is_to_store) {
          jobs_calling_[call.service].push_back(&step);
        }
      }
    }
  }

  /// Callers must come in the plan's order.
  void serve(const Step& caller) {
    for (const Call& call : caller.item->calls) {
      const Steps late = late_parts(call, caller);
      if (late.empty()) {
        continue;
      }
      const std::string label = call.service->object.label();
      if (const bool doubtful = is_doubtful(call, late, caller); doubtful || !call.is_real()) {
        // A mention of a backend that needs the task is normal, and gets no note.
        if (call.is_real() || (!doubtful && !call.place.empty())) {
          outcome_.note(*caller.item,
                        fmt::format("has the address of {} in {}; that comes later, and stays "
                                    "there, since this looks like a mere mention",
                                    label, call.place));
        }
        continue;
      }
      std::string message =
          fmt::format("calls {}, which comes later: {} names it", label, call.place);
      if (!std::ranges::all_of(late,
                               [&](auto* part) { return can_come_first(plan_, *part, caller); })) {
        outcome_.warn(*caller.item, std::move(message));
        continue;
      }
      outcome_.warn(*caller.item, std::move(message),
                    fmt::format("{} now comes {}", late.back()->label(),
                                is_ready_first(*late.back(), caller) ? "first" : "with it"));
      bring(call, late, caller);
    }
  }

  Outcome take() { return std::move(outcome_); }

 private:
  bool has_rbac(const Step& step) { return !grants_.among_needs_of(*step.item).empty(); }

  /// The Service and its backends, as far as they come after `caller`.
  [[nodiscard]] Steps late_parts(const Call& call, const Step& caller) const {
    Steps parts;
    const auto add = [&](const Item* item) {
      const Step* step = index_.serving(caller.phase, item->identity);
      if (step != nullptr && step->wave > caller.wave && !is_brought_[step->id]) {
        parts.push_back(step);
      }
    };
    add(call.service);
    std::ranges::for_each(call.service->backends, add);
    return parts;
  }

  /// Whether it is likelier that the backends need `caller`. A task with RBAC often writes a Secret
  /// for the very Service that it names, such as a certificate.
  bool is_doubtful(const Call& call, const Steps& parts, const Step& caller) {
    const Item& item = *caller.item;
    const bool is_client = works_on_database(item.object);
    if (call.certainty == Call::Certainty::setting && caller.is_task() && !is_client &&
        has_rbac(caller)) {
      return true;
    }
    const Step* writer = last_with_rbac_[item.release];
    const bool may_write_later =
        writer != nullptr && (writer > &caller || (writer == &caller && !is_client));
    return std::ranges::any_of(parts, [&](const Step* part) {
      const Item& backend = *part->item;
      const auto is_created = [&](const Creation& made) { return holds(backend.lacks, made.name); };
      return (may_write_later && !backend.lacks.empty()) ||
             std::ranges::any_of(item.creates, is_created) || holds(backend.needs, item.identity) ||
             (backend.waits_for(item) && !call.is_to_store) || share_a_claim(backend, item);
    });
  }

  static bool is_ready_first(const Step& part, const Step& caller) {
    return caller.in_hook_phase() && !part.item->waits_for(*caller.item) &&
           !initialises(caller.object(), part.object());
  }

  /// Brings `parts`, and all that has to run for them to become ready. Every edge leads straight to
  /// `caller`, so workloads that call each other form no cycle.
  void bring(const Call& call, const Steps& parts, const Step& caller) {
    const bool is_first = is_ready_first(*parts.back(), caller);
    Steps open;
    const auto add = [&](const Step* step, Reason why) {
      if (step != nullptr && step->wave > caller.wave && !is_brought_[step->id] &&
          can_come_first(plan_, *step, caller)) {
        is_brought_[step->id] = true;
        outcome_.change(Edge{step->id, caller.id, is_first ? Until::ready : Until::applied,
                             Strength::seen, is_first ? why : Reason::uses});
        open.push_back(step);
      }
    };
    const auto add_callee = [&](const Call& made, const Steps& late) {
      for (const Step* part : late) {
        add(part, Reason::calls);
      }
      for (const Step* job : jobs_calling_[made.service]) {
        if (!late.empty() && prepares(*job, *late.back(), caller)) {
          add(job, Reason::waits);
        }
      }
    };
    for (add_callee(call, parts); !open.empty();) {
      const Item& item = *open.back()->item;
      open.pop_back();
      for (const Wait& wait : item.waits) {
        add(index_.serving(caller.phase, wait.job->identity), Reason::waits);
      }
      for (const Call& further : item.calls) {
        if (further.is_real()) {
          add_callee(further, late_parts(further, caller));
        }
      }
    }
  }

  /// Whether a Job of main has to run before `store` is of any use to `caller`. A migration for
  /// upgrades alone expects the tables that the install has made.
  static bool prepares(const Step& job, const Step& store, const Step& caller) {
    const bool expects_tables =
        caller.item->hook && !caller.item->hook->lists(Event::install) && migrates(caller.object());
    return initialises(job.object(), store.object()) ||
           (expects_tables && !job.is_task() && migrates(job.object()));
  }

  const Plan& plan_;
  Outcome outcome_;
  StepIndex index_;
  NeedSearch grants_;
  std::vector<bool> is_brought_;
  std::map<ReleaseId, const Step*> last_with_rbac_;      ///< Of the pre tasks.
  std::unordered_map<const Item*, Steps> jobs_calling_;  ///< In main, by the store that they call.
};

}  // namespace

Outcome late_service(const Plan& plan) {
  // An upgrade finds the Services of the previous release.
  if (!plan.may_install() || std::ranges::none_of(plan.steps, is_early_caller)) {
    return Outcome(plan);
  }
  Callees callees(plan);
  for (const Step& step : plan.steps) {
    if (is_early_caller(step) && step.wave < plan.steps.back().wave) {
      callees.serve(step);
    }
  }
  return callees.take();
}

}  // namespace hookfilter::checks
