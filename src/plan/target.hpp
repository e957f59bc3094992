#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "plan/step.hpp"

namespace hookfilter {

class Outcome;
struct Plan;

/// How a target can be told that one task has to complete before another starts.
enum class Ordering : std::uint8_t {
  waves,     ///< Only by different waves.
  edges,     ///< Directly, without holding back anything else.
  sequence,  ///< It runs one task at a time, as they are listed.
};

/// What a target does with the objects of an earlier output.
enum class Upkeep : std::uint8_t {
  none,
  prunes,          ///< It may delete what an output no longer holds.
  prunes_install,  ///< An upgrade deletes all that only the install holds.
  reconciles,      ///< It prunes, and applies one output again and again, whatever the event.
};

/// How a target gets the objects of an event.
enum class Delivery : std::uint8_t {
  at_once,   ///< In one output, which holds each identity once.
  by_phase,  ///< A hook can be in several phases.
  as_hooks,  ///< The same, in one output for all events, from which it picks the hooks itself.
};

/// How a target gets a task to run again.
enum class Renewal : std::uint8_t {
  new_name,          ///< A changed task needs a new name.
  name_per_release,  ///< It may repeat any step, so each release needs new names.
  replaces_jobs,     ///< It deletes and creates a changed Job, but not a task of another kind.
  replaces,          ///< It does so with any task.
};

/// Where a step goes that has to come for the sake of another.
enum class Landing : std::uint8_t { usual, ahead, refused };

/// When a target deals with one step. It begins a stage only once it is done with the earlier ones.
struct Timing {
  std::size_t applied = 0;
  std::size_t position = 0;            ///< Orders the steps that one stage applies.
  std::optional<std::size_t> awaited;  ///< The stage that does not end before the step is ready.
  bool needs_kind_at_start = false;    ///< Its kind is looked up before anything is applied.
};

/// The timing of each step, by id, under a target that applies wave after wave.
[[nodiscard]] std::vector<Timing> play_waves(const Plan& plan);

/// Each pass of the rules can rely on the earlier ones. The plan is solved after the first.
enum class Pass : std::uint8_t {
  contents,  ///< Which objects the plan holds, and in which phase each is at home.
  lifetime,  ///< When each hook is deleted.
  text,      ///< Names and other fields.
  review,    ///< Nothing. It reports on the finished plan.
};

using CheckFunction = void (*)(const Plan&, Outcome&);

/// A part of a rule.
struct Check {
  std::string_view rule;  ///< Empty if nothing may turn it off.
  Pass pass = Pass::review;
  std::function<void(const Plan&, Outcome&)> run;
  bool is_once = false;  ///< It leaves alone what an earlier run has filtered.
};

constexpr bool kOnce = true;

/// All that the planner knows of the tool that takes our output. Each folder of targets/ fills one
/// in. The defaults describe a tool of which nothing is known.
struct Target {
  // How it reads and keeps objects.
  ArgoHooks argo_hooks = ArgoHooks::translated;
  Delivery delivery = Delivery::at_once;
  Upkeep upkeep = Upkeep::prunes;
  Renewal renewal = Renewal::new_name;
  std::vector<Event> defers;  ///< The other events whose hooks belong in the output.
  bool cleans_up = false;     ///< It deletes the hooks that have `hook-succeeded`.
  bool sweeps_hooks = false;  ///< Hooks go with the release, before the post-delete ones run.
  bool spares_delete_support = false;  ///< Its checks keep the hooks that a delete task needs.
  bool renders_chart = false;          ///< It renders the chart anew for each event.
  bool writes_namespace = true;        ///< Its output gets the namespace of `-n`.
  bool polls_tasks = false;  ///< It reads the result of a task late, so a TTL can hide that.
  bool replaces_on_refusal = false;  ///< It can replace an object that it cannot update.
  bool creates_once = false;         ///< It can create an object and then never update it.

  // How it waits.
  Ordering ordering = Ordering::waves;
  bool waits_for_workloads = true;  ///< It may hold back the post phase until main is ready.
  /// The API server has to accept all of a wave before any of it is applied. It refuses a Pod
  /// whose ServiceAccount is not there yet.
  bool tries_wave_first = false;
  bool checks_autoscalers = false;  ///< It fails on one whose workload is not there yet.
  /// It may report a failure only once all else in that wave has settled.
  bool reports_failure_late = false;
  /// The dependencies that it wants met by the order even where the last version has met them.
  std::vector<Reason> orders_at_upgrade;
  std::function<std::vector<Timing>(const Plan&)> play = play_waves;

  // What can move under it. Any of these may be empty.
  /// Notes on each step how far it can move, and what the chart says in the target's own terms.
  /// It is called again after steps have come or gone.
  std::function<void(Plan&)> adopt;
  /// Whether `--move` must not put the item in a hook phase.
  std::function<bool(const Item&)> refuses_move;
  /// How much a dependency on `needed` counts, or nullopt for not at all.
  std::function<std::optional<Strength>(const Dependency&, const Step& needed)> weigh;
  std::function<Landing(const Step& needed, const Step& user)> landing;
  /// Translates the waves of a solved plan into the target's own means.
  std::function<void(Plan&)> translate;
  /// Tells the draft of a deferred event what the solved plan has done to the objects of both.
  std::function<void(const Plan& solved, Plan& later)> hand_on;

  // Its own rules.
  std::vector<Check> checks;
  std::vector<CheckFunction> omits;  ///< The common checks that do not hold for it.
  /// Whether it makes a name of a step's `generateName`. May be empty.
  std::function<bool(const Step&)> generates_name;

  [[nodiscard]] bool picks_hooks() const { return delivery == Delivery::as_hooks; }
  [[nodiscard]] bool orders_within_wave() const { return ordering != Ordering::waves; }

  /// Whether it deletes and creates `task` when that has changed.
  [[nodiscard]] bool replaces(const Step& task) const {
    return task.lifetime != Lifetime::create_once && !task.is_made_ordinary &&
           (renewal == Renewal::replaces ||
            (renewal == Renewal::replaces_jobs && task.object().is_job()));
  }

  /// Whether it goes no further until `step` is ready.
  [[nodiscard]] bool awaits(const Step& step) const {
    return step.object().is_user() &&
           (waits_for_workloads || step.is_task() || step.phase != Phase::main);
  }
};

}  // namespace hookfilter
