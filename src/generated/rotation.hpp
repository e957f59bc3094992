#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>

#include "generated/renders.hpp"
#include "model/pattern.hpp"

namespace hookfilter {

/// One `--rotate`: generated values that are to be new on purpose.
struct Rotation {
  Pattern objects;
  std::string key;  ///< Empty for all of their values.
};

/// Takes `REGEX` or `REGEX/KEY`, where the expression is for `Kind/name`. Throws an Error.
[[nodiscard]] Rotation parse_rotation(std::string_view text);

/// Throws an Error for a rotation that has no value, lest someone trust a password to be new.
[[nodiscard]] std::set<const GeneratedValue*> rotated_values(
    std::span<const Rotation> rotations, std::span<const GeneratedObject> generated,
    const Inventory& inventory);

}  // namespace hookfilter
