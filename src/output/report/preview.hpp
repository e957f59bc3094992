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

/// What `apply` would do.
struct Preview {
  Event event = Event::install;
  std::string ns;  ///< That of the objects which name none.
  std::vector<Effect> effects;
  std::size_t unchanged = 0;
  std::vector<const Step*> tasks;  ///< In the order that they would run.

  [[nodiscard]] bool changes_objects() const {
    return std::ranges::any_of(effects,
                               [](const Effect& one) { return one.kind != Effect::Kind::keep; });
  }
};

[[nodiscard]] std::string preview_as_text(const Preview& preview, Palette palette);
[[nodiscard]] std::string preview_as_json(const Preview& preview);

}  // namespace hookfilter
