#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/pattern.hpp"
#include "run/survey.hpp"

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

  /// Takes `CHOICE`, `Secret/NAME=CHOICE` or `Secret/NAME/KEY=CHOICE`. Throws an Error.
  void add(std::string_view text);
};

/// Whether it is a Secret whose values a run changes in place.
[[nodiscard]] bool is_updated_secret(const Step& step);

/// Makes the Secrets keep what the user wants kept, and objects to a change that is undecided.
void settle_secrets(const Plan& plan, const SecretChoices& choices, Survey& survey);

}  // namespace hookfilter
