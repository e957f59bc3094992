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

/// Throws an Error if the input cannot be run: it has been filtered, or the API server would
/// refuse one of its names halfway through.
void validate(const Plan& plan);

/// Reads the cluster in one call, and throws a Failure if the run should not start: `must_be_new`
/// but the release exists, or a Secret would change and `secrets` does not say what to do.
[[nodiscard]] Survey survey(const Plan& plan, Session& session, bool must_be_new,
                            SecretPolicy secrets);

}  // namespace hookfilter
