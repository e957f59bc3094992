#pragma once

#include <cstdint>
#include <unordered_map>

#include "run/session.hpp"

namespace hookfilter {

/// What to do if the input would change a value of a Secret that exists.
enum class SecretPolicy : std::uint8_t { ask, keep, overwrite };

/// What the user allows a run to do to objects that exist.
struct Permissions {
  std::string ns;  ///< The release's.
  bool must_be_new = false;
  bool takes_ownership = false;
  SecretPolicy secrets = SecretPolicy::ask;
};

/// What a run knows of the cluster when it starts.
struct Survey {
  std::unordered_map<Identity, NodePtr> live;  ///< Of all but ordinary Namespaces and CRDs.
  std::unordered_map<const Item*, Changes> kept_values;  ///< Make a Secret keep what it holds.
  Steps taken_over;  ///< Those whose objects belong to a release in another namespace so far.
};

/// Throws an Error if the input has been filtered, and so has lost what a run needs.
void refuse_filtered(std::span<const Object> objects);

/// Throws an Error for a name that the API server would refuse halfway through the run.
void validate_names(const Plan& plan);

/// Reads the cluster, and throws a Failure if the run would go beyond `permissions`: an object is
/// another release's, the release exists already, or a Secret would change.
[[nodiscard]] Survey survey(const Plan& plan, Session& session, const Permissions& permissions);

}  // namespace hookfilter
