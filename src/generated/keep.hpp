#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "generated/previous.hpp"
#include "generated/rotation.hpp"
#include "generated/secret_choices.hpp"
#include "generated/table.hpp"
#include "plan/plan.hpp"

namespace hookfilter {

/// Why a value can be neither kept nor renewed without the user's word.
enum class Doubt : std::uint8_t {
  none,
  lost,          ///< The text around its random part has changed.
  encoding,      ///< It is a copy, and several encodings fit.
  disagreement,  ///< It is one with another Secret's value, and was not.
  digest,        ///< It may be made from a value that is rotated.
  pinned,        ///< Its certificate has to be renewed, but its object is never updated.
};

struct Settled {
  const Item* item = nullptr;
  const GeneratedValue* value = nullptr;
  Fate fate = Fate::kept;
  Doubt doubt = Doubt::none;
  std::string cause;        ///< Why its certificate is renewed.
  bool is_exposed = false;  ///< It is outside a Secret, and shows what a Secret hides.
};

struct Keeping {
  std::vector<Object> objects;  ///< One for each generated object. Of no use if there is a doubt.
  std::vector<Settled> values;  ///< Without those of objects that are no part of the output.
};

struct KeepOptions {
  std::span<const Rotation> rotations;
  const SecretChoices& secrets;
  std::vector<std::string> passwords;  ///< Those among the chart's values.
};

/// Whether a rule may name the task after its content, and drop or cut the end of its name.
[[nodiscard]] bool may_lose_its_name(const Item& item);

/// Gives generated values what they had before. `plan` is for the render as it came. Throws an
/// Error if the last output has been cut off.
[[nodiscard]] Keeping keep_values(std::span<const GeneratedObject> generated, const Plan& plan,
                                  const Previous& previous, const KeepOptions& options);

}  // namespace hookfilter
