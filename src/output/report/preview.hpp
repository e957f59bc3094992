#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "manifest/compare.hpp"
#include "output/report/colour.hpp"
#include "plan/step.hpp"

namespace hookfilter {

/// What a run would do to one object.
struct Effect {
  enum class Kind : std::uint8_t { create, change, replace, prune, keep };

  Kind kind = Kind::change;
  const Step* step = nullptr;
  std::vector<Difference> fields;  ///< Without the values of Secrets.
  std::string reason;              ///< Why a dropped object is kept.
};

/// A task that would run.
struct DueTask {
  const Step* step = nullptr;
  bool has_changed = false;        ///< Since its last run, as far as that is known.
  std::vector<Difference> fields;  ///< How, if its last object still exists.
};

/// What `apply` would do.
struct Preview {
  Event event = Event::install;
  std::string ns;  ///< That of the objects which name none.
  std::vector<Effect> effects;
  std::size_t unchanged = 0;
  std::vector<DueTask> tasks;  ///< In the order that they would run.

  [[nodiscard]] bool has_changes() const {
    return std::ranges::any_of(tasks, &DueTask::has_changed) ||
           std::ranges::any_of(effects,
                               [](const Effect& one) { return one.kind != Effect::Kind::keep; });
  }
};

/// Unless `verbose`, a change that many objects share is said once, and a CRD gets one line.
[[nodiscard]] std::string preview_as_text(const Preview& preview, bool verbose, Palette palette);
[[nodiscard]] std::string preview_as_json(const Preview& preview);

}  // namespace hookfilter
