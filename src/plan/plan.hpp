#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/inventory.hpp"
#include "plan/finding.hpp"
#include "plan/step.hpp"
#include "plan/target.hpp"

namespace hookfilter {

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

/// What happens at one event. Every item is in `steps`, `deferred` or `omitted`.
struct Plan {
  const Inventory* inventory = nullptr;
  Event event = Event::install;
  Target target;
  bool no_sidecars = false;      ///< The Pods of tasks are to opt out of service meshes.
  std::string given_namespace;   ///< To write on the objects that name none. May be empty.
  bool keeps_generated = false;  ///< The values that the chart makes up are those of the last run.
  StepId ids = 0;                ///< How many ids its steps have taken.
  std::vector<Step> steps;       ///< In order. For `delete`, main is what gets deleted.
  std::vector<Step> deferred;    ///< The hooks of the events that the target runs later.
  std::vector<Omission> omitted;
  std::vector<Merge> merges;
  std::vector<const Item*> unmoved;  ///< What `--move` was not allowed to move.
  std::vector<Finding> findings;
  std::vector<std::string> warnings;  ///< About the options rather than an object.

  /// Adds a step, and gives it the next id.
  Step& add(Step step) {
    step.id = ids++;
    return steps.emplace_back(std::move(step));
  }

  /// Whether the cluster may have nothing of the release yet.
  [[nodiscard]] bool may_install() const { return event == Event::install || event == Event::sync; }

  /// Whether the output is applied again and again.
  [[nodiscard]] bool is_reapplied() const {
    return deploys(event) && (event == Event::sync || target.upkeep == Upkeep::reconciles);
  }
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
[[nodiscard]] std::vector<std::span<const Step>> events_of(std::span<const Step> steps);

/// For each id, its step; or nullptr if that was removed. Adding or sorting steps invalidates it.
[[nodiscard]] std::vector<Step*> steps_by_id(Plan& plan);
[[nodiscard]] std::vector<const Step*> steps_by_id(const Plan& plan);

/// Makes `omitted` true again after steps have come or gone: in input order, each item once, and
/// none that the plan holds.
void tidy_omissions(Plan& plan);

/// Reduces the plan to one bundle, and the findings to those that concern it.
void narrow_to(Plan& plan, Phase phase);

}  // namespace hookfilter
