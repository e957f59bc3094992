#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/pattern.hpp"

namespace hookfilter {

/// What to do if the input would change a value of a Secret that exists.
enum class SecretPolicy : std::uint8_t { ask, keep, overwrite };

/// What `--keep-generated` has done with the values that the chart generates.
enum class GeneratedValues : std::uint8_t {
  unknown,      ///< It has not run, so any value that differs may be a generated one.
  kept,         ///< It kept them all, so a value that still differs was changed on purpose.
  partly_lost,  ///< It could not keep at least one.
};

/// All that `--secrets` has said.
struct SecretChoices {
  struct Exception {
    Pattern secrets;
    std::string key;  ///< Empty for all of them.
    SecretPolicy policy = SecretPolicy::ask;
  };

  SecretPolicy usual = SecretPolicy::ask;
  std::vector<Exception> exceptions;  ///< The last that matches counts.
  GeneratedValues generated = GeneratedValues::unknown;

  /// Takes `CHOICE`, `Secret/NAME=CHOICE` or `Secret/NAME/KEY=CHOICE`. Throws an Error.
  void add(std::string_view text);

  /// Whether it is the usual choice, or that for some Secret.
  [[nodiscard]] bool has(SecretPolicy policy) const;
};

}  // namespace hookfilter
