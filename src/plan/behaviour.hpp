#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hook/event.hpp"
#include "hook/hook.hpp"

namespace hookfilter {

/// Whose hook annotations a consumer runs by itself.
enum class OwnHooks : std::uint8_t {
  none,
  argocd,  ///< It also follows the sync waves that a chart's author wrote.
  helm,    ///< Only what moves to main stops being a hook.
};

/// How a consumer can be told that one task of main has to complete before another starts.
enum class Ordering : std::uint8_t {
  none,
  waves,     ///< Only by different waves.
  edges,     ///< Directly, without holding back anything else.
  sequence,  ///< It runs one task at a time, as they are listed.
};

/// What a consumer does with the objects of an earlier output.
enum class Upkeep : std::uint8_t {
  none,
  prunes,          ///< It may delete what an output no longer holds.
  prunes_install,  ///< An upgrade deletes all that only the install holds.
  reconciles,      ///< It prunes, and applies one output again and again, whatever the event.
};

/// How a consumer gets the objects of an event.
enum class Delivery : std::uint8_t {
  at_once,   ///< In one output, which holds each identity once.
  by_phase,  ///< A hook can be in several phases.
};

/// When a consumer deletes the hooks that have `hook-succeeded`.
enum class Cleanup : std::uint8_t {
  never,
  early,   ///< As soon as the hook or its wave is done.
  at_end,  ///< When the phase or the whole run is done.
};

/// What the tool that takes our output does with it. Rules ask this, never which tool it is.
/// The defaults describe a tool of which nothing is known.
struct Behaviour {
  OwnHooks own_hooks = OwnHooks::none;
  Ordering ordering = Ordering::waves;
  Upkeep upkeep = Upkeep::prunes;
  Delivery delivery = Delivery::at_once;
  Cleanup cleanup = Cleanup::never;

  /// It may hold back a wave until the workloads of the previous one are ready.
  bool waits_for_workloads = true;
  /// It always holds back a wave until the claims of the previous one are bound.
  bool awaits_claims = false;
  /// It reads the result of each task from the cluster, so a TTL can hide that result.
  bool polls_tasks = false;
  /// It deletes and creates a task that has changed.
  bool replaces_tasks = false;
  /// It can be told to delete and create any object, exactly if an update of it is refused.
  bool replaces_on_refusal = false;
  /// It replaces a task only when an update is refused, and only a Job refuses every change.
  bool replaces_only_jobs = false;
  /// It goes on past a task that has not changed, whatever its result was.
  bool skips_unchanged_tasks = false;
  /// It may repeat any step, so a task can run again only under a new name in each release.
  bool repeats_steps = false;
  /// It can be told, or knows, when a task of a custom kind has ended.
  bool awaits_custom_tasks = true;
  /// It can be given an object of a kind that the cluster does not have yet.
  bool takes_unknown_kinds = true;
  /// It applies all the waves between two tasks at once.
  bool merges_waves = false;
  /// It can be told to create an object but never to update it.
  bool creates_once = false;
  /// It cannot, but the user wants an install-only task as an ordinary object instead of a hook.
  bool runs_tasks_once = false;
  /// Each reconcile removes what kubectl has written to an object, and resets its empty values.
  bool undoes_writes = false;
  /// It honours only one event of a hook that lists both a delete event and another.
  bool one_event_per_delete_hook = false;

  /// The other events whose hooks belong in the output, to be run when their time comes.
  std::vector<Event> defers;
  /// The bundles that it is given but ignores.
  std::vector<Bundle> ignores;
  /// If not empty, it refuses objects of any other namespace.
  std::string_view only_namespace;

  [[nodiscard]] bool runs_helm_hooks() const { return own_hooks == OwnHooks::helm; }
  [[nodiscard]] bool runs_argo_hooks() const { return own_hooks == OwnHooks::argocd; }
  /// Whether tasks that share a wave can still run one after another.
  [[nodiscard]] bool orders_within_wave() const {
    return ordering == Ordering::edges || ordering == Ordering::sequence;
  }
  [[nodiscard]] ArgoHooks argo_hooks() const {
    if (own_hooks == OwnHooks::none) {
      return ArgoHooks::translated;
    }
    return runs_argo_hooks() ? ArgoHooks::native : ArgoHooks::ignored;
  }
};

}  // namespace hookfilter
