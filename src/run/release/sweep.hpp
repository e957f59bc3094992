#pragma once

#include <map>
#include <string>

#include "run/release/roster.hpp"
#include "run/release/ruling.hpp"
#include "run/session.hpp"

namespace hookfilter {

/// What is to become of those members that exist.
struct Sweep {
  Steps doomed;
  std::map<std::string, Steps> kept;      ///< By reason.
  std::map<std::string, Steps> disowned;  ///< The same, for those that the record forgets.

  void add(const Step* step, const Ruling& ruling);
};

/// Deletes group after group, and waits until each is gone.
void remove_in_groups(const Steps& steps, Session& session);

}  // namespace hookfilter
