#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "generated/previous.hpp"
#include "generated/rotation.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// What has become of a generated value. If its parts differ in that, the one listed last counts.
enum class Fate : std::uint8_t {
  kept,
  follows,   ///< A checksum or a random name is new, because its object or what that uses has
             ///< changed.
  rotated,   ///< It is new on purpose.
  added,     ///< It had no value before.
  replaced,  ///< It had one, in which the generated part could not be found.
};

struct Settled {
  const Item* item = nullptr;
  const GeneratedValue* value = nullptr;
  Fate fate = Fate::kept;
};

struct Keeping {
  std::vector<Object> objects;  ///< One for each of the generated objects.
  std::vector<Settled> values;  ///< Without those of objects that are no part of the output.
  bool changes_secret = false;  ///< A key of a Secret comes out with another value.
};

/// Gives generated values what they had before. `plan` is for the render as it came.
[[nodiscard]] Keeping keep_values(std::span<const GeneratedObject> generated, const Plan& plan,
                                  const Previous& previous, std::span<const Rotation> rotations);

}  // namespace hookfilter
