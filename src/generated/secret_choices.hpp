#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/pattern.hpp"

namespace hookfilter {

/// What to do if the input would change a value of a Secret that exists.
enum class SecretPolicy : std::uint8_t { ask, keep, overwrite };

/// All that `--secrets` has said.
struct SecretChoices {
  struct Exception {
    Pattern secrets;
    std::string key;  ///< Empty for all of them.
    SecretPolicy policy = SecretPolicy::ask;
  };

  SecretPolicy usual = SecretPolicy::ask;
  std::vector<Exception> exceptions;  ///< The last that matches counts.
  /// The generated values are kept, so a value that still differs was changed on purpose.
  bool keeps_generated = false;

  /// Takes `CHOICE`, `Secret/NAME=CHOICE` or `Secret/NAME/KEY=CHOICE`. Throws an Error.
  void add(std::string_view text);

  /// Whether the user has chosen to keep this very key, or its Secret.
  [[nodiscard]] bool names_as_kept(const Inventory& inventory, const Item& secret,
                                   std::string_view key) const;

  /// Whether it is the usual choice, or that for some Secret.
  [[nodiscard]] bool has(SecretPolicy policy) const;
};

}  // namespace hookfilter
