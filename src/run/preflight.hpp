#pragma once

#include <cstdint>
#include <unordered_map>

#include "run/session.hpp"

namespace hookfilter {

/// What to do if the input would change a value of a Secret that exists.
enum class SecretPolicy : std::uint8_t { ask, keep, overwrite };

/// What a run knows of the cluster when it starts.
struct Survey {
  std::unordered_map<Identity, NodePtr> live;  ///< Of the objects whose existence matters.
  std::unordered_map<const Item*, Changes> kept_values;  ///< Make a Secret keep what it holds.
};

/// Throws an Error if the input has been filtered, and so has lost what a run needs.
void refuse_filtered(std::span<const Object> objects);

/// Throws an Error for a name that the API server would refuse halfway through the run.
void validate_names(const Plan& plan);

/// Reads the cluster in one call, and throws a Failure if the run should not start: `must_be_new`
/// but the release exists, or a Secret would change and `secrets` does not say what to do.
[[nodiscard]] Survey survey(const Plan& plan, Session& session, bool must_be_new,
                            SecretPolicy secrets);

}  // namespace hookfilter
