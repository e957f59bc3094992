#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "generated/parts.hpp"

namespace hookfilter {

/// What the last output had in some place.
struct Former {
  enum class State : std::uint8_t {
    absent,  ///< The place is new.
    lost,    ///< It may have had a value, which cannot be told from the text around it.
    found,
  };

  State state = State::absent;
  std::string text;

  [[nodiscard]] bool is_found() const { return state == State::found; }
};

/// For each of `parts`, what stood in its place in `previous`. If the fixed text has changed, a
/// part is found only under the same key or user.
[[nodiscard]] std::vector<Former> recall(std::span<const Part> parts, std::string_view previous);

/// Whether `previous` starts and ends as all the samples of a random text do. If not, a setting is
/// joined to the random word, and has changed.
[[nodiscard]] bool has_same_ends(const Samples& samples, std::string_view previous);

}  // namespace hookfilter
