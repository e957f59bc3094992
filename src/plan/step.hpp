#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "manifest/change.hpp"
#include "model/dependency.hpp"
#include "model/item.hpp"

namespace hookfilter {

/// Names a step of one plan for as long as that plan lives, however its steps are sorted.
using StepId = std::size_t;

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
  // The solver takes no step out of the phase where one of these has placed it.
  user,
  author,  ///< The chart's author, with annotations that the target has to get as they are.
  earlier_run,
};

/// How far ahead a step can go.
struct Reach {
  enum class To : std::uint8_t { anywhere, main, own_phase, nowhere };

  To to = To::anywhere;
  std::string obstacle;  ///< Why it goes no further, as a clause for a finding. May be empty.
};

/// Another step, and what it has to do with this one.
struct Link {
  Reason reason = Reason::uses;
  StepId step = 0;
  const Item* item = nullptr;
};

/// What has kept a step from coming in time.
struct Obstacle {
  const Item* item = nullptr;  ///< The step's own, or one that it needs.
  std::string why;
};

/// One object at one moment of an event.
struct Step {
  StepId id = 0;
  const Item* item = nullptr;
  Event event = Event::install;
  Lifetime lifetime = Lifetime::release;

  // Where it belongs, in Helm's order.
  Placement placement = Placement::helm;
  Phase home = Phase::main;
  std::int64_t weight = 0;
  std::optional<Wave> stored_wave;  ///< The item's, until the step is moved.

  std::optional<Wave> authors_wave;  ///< The one that the chart gives it in the target's own terms.
  bool runs_as_written = false;      ///< The target gets its hook annotation as it is.
  bool has_fixed_policy = false;     ///< The same for its delete policy.
  Reach reach;

  // Where the solver has put it.
  Phase phase = Phase::main;
  Wave wave = 0;
  std::optional<Link> cause;  ///< The step that it has come ahead for.
  Obstacle obstacle;
  std::vector<StepId> follows;     ///< The steps of its wave that are listed before it.
  std::vector<const Item*> after;  ///< Those of them that are tasks, and complete before it starts.
  std::vector<Link> preconditions;  ///< What even a target that waits for nothing else waits for.
  bool is_postponed = false;        ///< It has gone from main to the post phase.
  bool is_made_ordinary = false;    ///< A target that runs hooks gets it as an ordinary object.
  bool is_admitted = false;         ///< A webhook of its own chart has to accept it.
  bool has_late_kind = false;       ///< Its kind appears only while the plan runs.
  bool is_stuck = false;            ///< It lacks something, or something that it needs does.
  bool moved = false;               ///< It is not where Helm has it.
  bool runs_twice = false;          ///< It runs after main as well.
  std::string new_name;             ///< Empty unless a rule, or an earlier run, has named it.
  Changes repairs;                  ///< What the rules changed in its text.

  // What the rules ask of the target.
  bool is_replaceable = false;       ///< If it cannot be updated, it is deleted and created anew.
  bool is_rechecked = false;         ///< Each deploy looks at its result, even if it is unchanged.
  bool is_pruned_last = false;       ///< Once it is dropped, it goes only after all else is ready.
  bool is_merged = false;            ///< An update leaves the fields that others have added.
  bool is_too_large = false;         ///< The annotation of a client-side apply cannot hold it.
  bool drops_repeated_keys = false;  ///< Its text has each key once.
  bool outlasts_deletion = false;    ///< It stays when the release is deleted.

  [[nodiscard]] const Object& object() const { return item->object; }
  [[nodiscard]] Bundle bundle() const { return {event, phase}; }
  [[nodiscard]] bool is_task() const { return item->is_task(); }
  [[nodiscard]] bool in_hook_phase() const { return phase == Phase::pre || phase == Phase::post; }
  [[nodiscard]] bool is_fixed() const { return placement >= Placement::user; }
  [[nodiscard]] bool is_placed_by_user() const { return placement == Placement::user; }
  /// Whether it stays for the life of the release, so that no repair or re-run may delete it.
  [[nodiscard]] bool is_lasting() const {
    return lifetime == Lifetime::release || outlives_release();
  }
  /// Whether it is support that goes once its phase has succeeded.
  [[nodiscard]] bool is_spent_support() const {
    return !is_task() && lifetime == Lifetime::until_success;
  }
  /// Whether a target must neither prune it nor delete it with the release.
  [[nodiscard]] bool is_kept() const { return outlives_release() || object().is_kept(); }
  /// When a target that runs hooks is to delete it.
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
