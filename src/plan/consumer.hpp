#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hook/event.hpp"
#include "hook/hook.hpp"

namespace hookfilter {

/// When a consumer deletes the hooks that have `hook-succeeded`.
enum class Cleanup : std::uint8_t {
  never,
  early,   ///< As soon as the hook or its wave is done.
  at_end,  ///< When the phase or the whole run is done.
};

/// What the tool that takes our output does with it. Rules ask this, never which tool it is.
/// The defaults describe a tool of which nothing is known.
struct Consumer {
  /// It may hold back a wave until the workloads of the previous one are ready.
  bool waits_for_workloads = true;
  /// It reads the result of each task from the cluster.
  bool waits_for_tasks = false;
  /// It applies the same output again and again, whatever the event.
  bool reapplies = false;
  /// It may delete what an output no longer holds.
  bool prunes = true;
  /// It deletes and creates a task that has changed.
  bool replaces_tasks = false;
  /// It accepts `generateName` on a hook that it runs with the release.
  bool generates_names = false;
  /// It can be told to create an object but never to update it.
  bool creates_once = false;
  /// Its output for an upgrade has to hold all that its output for the install did.
  bool upgrades_hold_everything = false;
  /// One output for it holds each identity once.
  bool refuses_twins = true;
  /// It can run one object both before and after main, though the output holds it once.
  bool repeats_tasks = false;
  /// It runs Helm's hook annotations itself, so only what moves to main stops being a hook.
  bool runs_helm_hooks = false;
  Cleanup cleanup = Cleanup::never;
  ArgoHooks argo_hooks = ArgoHooks::translated;

  /// The other events whose hooks belong in the output, to be run when their time comes.
  std::vector<Event> defers;
  /// The bundles that it is given but ignores.
  std::vector<Bundle> ignores;
  /// It honours only one event of a hook that lists both a delete event and another.
  bool one_event_per_delete_hook = false;
  /// If not empty, it refuses objects of any other namespace.
  std::string_view only_namespace;
};

}  // namespace hookfilter
