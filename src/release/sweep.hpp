#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "release/roster.hpp"
#include "run/ownership.hpp"
#include "run/session.hpp"

namespace hookfilter {

enum class Occasion : std::uint8_t { prune, remove };

constexpr std::string_view kDisowned = "it is not marked as part of this release";

/// What is to become of those members that exist.
struct Sweep {
  Steps doomed;
  std::map<std::string, Steps> kept;  ///< By reason.
  Steps disowned;                     ///< They no longer carry the release's mark.
};

/// Why a member of the release outlasts the occasion; empty if it does not.
[[nodiscard]] std::string_view reason_to_keep(const Member& member, const Object& object,
                                              const Node& live, Occasion occasion);

/// Looks at some members of `roster`. It passes over an object whose UID is in `rendered`: that one
/// is still part of the release, under other names.
[[nodiscard]] Sweep sweep(const Roster& roster, const Steps& members, Occasion occasion,
                          const Owner& owner, Session& session,
                          const std::set<std::string>& rendered = {});

/// Deletes in turns, and waits until each is gone.
void remove_in_turns(const Steps& steps, Session& session);

}  // namespace hookfilter
