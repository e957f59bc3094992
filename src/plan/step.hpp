#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "manifest/change.hpp"
#include "plan/graph.hpp"
#include "plan/item.hpp"

namespace hookfilter {

/// How long an object stays in the cluster.
enum class Lifetime : std::uint8_t {
  release,        ///< As long as the release has it.
  event,          ///< Until the hook runs again.
  until_success,  ///< Until it, or its phase, has succeeded.
  create_once,    ///< It is created if it is absent, and never updated. A task thus runs once.
  forever,        ///< It is updated in place, and never pruned or deleted.
};

/// Who chose the stage of a step.
enum class Placement : std::uint8_t {
  helm,    ///< Its hook annotations, or their absence.
  repair,  ///< A rule gave it another phase.
  edges,   ///< It has no stage, and comes as late as its edges allow.
  // No edge moves a step that one of these has placed.
  user,
  author,  ///< The chart's author, with annotations that the consumer has to get as they are.
  earlier_run,
};

/// The edge that brought a step ahead.
struct DecidingEdge {
  Edge edge;
  const Item* then = nullptr;
};

/// An edge that leads to a step, and that no consumer may skip.
struct Precondition {
  Edge edge;
  const Item* first = nullptr;
};

/// One object at one moment of an event.
struct Step {
  StepId id = 0;
  const Item* item = nullptr;
  Event event = Event::install;
  Lifetime lifetime = Lifetime::release;

  // Where it belongs, unless an edge brings it ahead.
  Placement placement = Placement::helm;
  Phase home = Phase::main;
  std::int64_t weight = 0;  ///< Its own; or, if it has no stage, that of the step it serves.
  std::optional<Wave> stored_wave;  ///< The item's, until the step is moved.

  // Where the schedule has put it.
  Phase phase = Phase::main;
  Wave wave = 0;
  std::optional<DecidingEdge> cause;
  std::vector<const Item*> after;  ///< The tasks of its wave that complete before it starts.
  std::vector<Precondition> preconditions;

  bool moved = false;       ///< It is not where Helm has it.
  bool runs_twice = false;  ///< It runs after main as well.
  std::string new_name;     ///< Empty unless a rule, or an earlier run, has named it.
  Changes repairs;          ///< What the rules changed in its text.

  // What the rules ask of the consumer.
  bool is_replaceable = false;     ///< If it cannot be updated, it is deleted and created anew.
  bool is_rechecked = false;       ///< Each deploy looks at its result, even if it is unchanged.
  bool is_pruned_last = false;     ///< Once it is dropped, it goes only after all else is ready.
  bool is_merged = false;          ///< An update leaves the fields that others have added.
  bool outlasts_deletion = false;  ///< It stays when the release is deleted.

  [[nodiscard]] const Object& object() const { return item->object; }
  [[nodiscard]] Bundle bundle() const { return {event, phase}; }
  [[nodiscard]] bool is_task() const { return item->is_task(); }
  [[nodiscard]] bool in_hook_phase() const { return phase == Phase::pre || phase == Phase::post; }
  [[nodiscard]] bool is_fixed() const { return placement >= Placement::user; }
  [[nodiscard]] bool is_placed_by_user() const { return placement == Placement::user; }
  /// Whether a rule has taken it from main to the post phase.
  [[nodiscard]] bool is_postponed() const {
    return placement == Placement::edges && home == Phase::main && phase == Phase::post;
  }
  [[nodiscard]] bool has_precondition(Reason why) const {
    return std::ranges::any_of(preconditions,
                               [&](const Precondition& one) { return one.edge.why == why; });
  }

  /// Whether it stays for the life of the release, so that no repair or re-run may delete it.
  [[nodiscard]] bool is_lasting() const {
    return lifetime == Lifetime::release || outlives_release();
  }
  /// Whether a consumer must neither prune it nor delete it with the release.
  [[nodiscard]] bool is_kept() const { return outlives_release() || object().is_kept(); }
  /// When a consumer that runs hooks is to delete it.
  [[nodiscard]] DeletePolicy policy() const;

  [[nodiscard]] const std::string& name() const {
    return new_name.empty() ? object().given_name() : new_name;
  }
  /// "Kind/name", as the output has it.
  [[nodiscard]] std::string label() const { return object().kind + "/" + name(); }

 private:
  [[nodiscard]] bool outlives_release() const {
    return lifetime == Lifetime::forever || (lifetime == Lifetime::create_once && !is_task());
  }
};

/// A step for `item` where its own weight and name put it in `phase`. It has no id yet.
[[nodiscard]] Step step_for(const Item& item, Event event, Phase phase);

}  // namespace hookfilter
