#pragma once

#include <span>

#include "generated/previous.hpp"
#include "run/ownership.hpp"
#include "run/session.hpp"

namespace hookfilter {

/// Adds to `previous` the live objects that hold the previous generated values, or use them.
void read_live_values(const Plan& plan, std::span<const GeneratedObject> generated,
                      const Owner& owner, Session& session, Previous& previous);

}  // namespace hookfilter
