#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/change.hpp"
#include "plan/inventory.hpp"

namespace hookfilter {

/// Where a step stands in Helm's order. Waves are derived from places, so a rule moves a step by
/// giving it a place next to another's.
struct Place {
  enum class Tier : std::uint8_t {
    ahead,   ///< In a wave before the anchor's.
    beside,  ///< In the anchor's wave.
    own,
  };

  Phase phase = Phase::main;
  std::int64_t weight = 0;
  const Item* anchor = nullptr;  ///< Whose name and kind break a tie of weights.
  Tier tier = Tier::own;
};

/// One object at one moment of an event.
struct Step {
  const Item* item = nullptr;
  Event event = Event::install;
  Place place;
  int wave = 0;
  std::optional<int> stored_wave;  ///< The item's, until the step is moved.
  DeletePolicy policy;

  bool pinned = false;       ///< The user or the chart's author placed it; no rule may move it.
  bool moved = false;        ///< It is not where Helm has it.
  bool durable = false;      ///< A hook that is treated as ordinary, and never pruned.
  bool create_once = false;  ///< Left alone if it exists.
  bool runs_twice = false;   ///< It runs after main as well.
  bool ttl_removed = false;
  bool watched = false;  ///< A workload polls for it, so its success must not remove it.
  std::string new_name;  ///< Empty unless a rule renamed it.
  Changes repairs;       ///< What the rules changed in its text.

  [[nodiscard]] const Object& object() const { return item->object; }
  [[nodiscard]] Phase phase() const { return place.phase; }
  [[nodiscard]] Bundle bundle() const { return {event, place.phase}; }
  [[nodiscard]] bool is_task() const { return item->is_task(); }
  [[nodiscard]] bool in_hook_phase() const {
    return place.phase == Phase::pre || place.phase == Phase::post;
  }
  /// Whether it stays for the life of the release, so that no repair or re-run may delete it.
  [[nodiscard]] bool is_lasting() const { return !item->hook || durable; }
  /// Whether a consumer that cleans up is to delete it once it has succeeded.
  [[nodiscard]] bool goes_on_success() const {
    return (policy.on_success || ttl_removed) && !watched;
  }
  [[nodiscard]] const std::string& name() const {
    return new_name.empty() ? object().given_name() : new_name;
  }
  /// "Kind/name", as the output has it.
  [[nodiscard]] std::string label() const { return object().kind + "/" + name(); }
};

struct Omission {
  enum class Cause : std::uint8_t {
    not_taken,  ///< The event has no place for it.
    elsewhere,  ///< It is merely outside the part that was asked for.
    kept,       ///< A delete spares it.
    dropped,    ///< By the user.
  };

  const Item* item = nullptr;
  std::string reason;
  Cause cause = Cause::not_taken;

  [[nodiscard]] bool by_user() const { return cause == Cause::dropped; }
};

/// Two steps of one identity that became one. For a task's lost second run the items are the same.
struct Merge {
  const Item* kept = nullptr;
  const Item* dropped = nullptr;
};

enum class Severity : std::uint8_t { note, warning, error };

[[nodiscard]] std::string_view name_of(Severity severity);

struct Finding {
  std::string_view rule;
  Severity severity = Severity::warning;
  const Item* item = nullptr;
  std::string message;  ///< The fault and its consequence, to follow the object's label.
  std::string repair;   ///< What was done about it; empty if nothing was.
  std::string_view fix;

  /// Whether it is a warning or an error that is left for the user.
  [[nodiscard]] bool is_open() const { return severity != Severity::note && repair.empty(); }
};

/// What happens at one event. Every item is in `steps`, `deferred` or `omitted`.
struct Plan {
  const Inventory* inventory = nullptr;
  Event event = Event::install;
  std::vector<Step> steps;     ///< In order. For `delete`, main is what gets deleted.
  std::vector<Step> deferred;  ///< The hooks of the events that the consumer runs later.
  std::vector<Omission> omitted;
  std::vector<Merge> merges;
  std::vector<const Item*> unmoved;  ///< What `--move` was not allowed to move.
  std::vector<Finding> findings;
  std::vector<std::string> warnings;  ///< About the options rather than an object.
};

/// `steps`, cut wherever `same` is false for two neighbours.
template <class Same>
[[nodiscard]] std::vector<std::span<const Step>> runs_of(std::span<const Step> steps, Same same) {
  std::vector<std::span<const Step>> runs;
  while (!steps.empty()) {
    std::size_t size = 1;
    while (size < steps.size() && same(steps[size - 1], steps[size])) {
      ++size;
    }
    runs.push_back(steps.first(size));
    steps = steps.subspan(size);
  }
  return runs;
}

[[nodiscard]] std::vector<std::span<const Step>> waves_of(std::span<const Step> steps);
[[nodiscard]] std::vector<std::span<const Step>> bundles_of(std::span<const Step> steps);

/// A step for `item` where its own weight and name put it in `phase`.
[[nodiscard]] Step step_for(const Item& item, Event event, Phase phase);

/// Gives `step` another place. Call arrange() afterwards.
void move_step(Step& step, const Place& place);

/// Makes `omitted` true again after steps have come or gone: in input order, each item once, and
/// none that the plan holds.
void tidy_omissions(Plan& plan);

/// Reduces the plan to one bundle, and the findings to those that concern it.
void narrow_to(Plan& plan, Phase phase);

}  // namespace hookfilter
