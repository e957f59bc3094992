#pragma once

#include <string>

#include "run/live_objects.hpp"

// Why an object is slow or has failed. These return what the user may read, without the values of
// Secrets, and nothing if the server does not tell.
namespace hookfilter {

/// The end of the log of a task's latest Pod. `inventory` has the Secrets that it may show.
[[nodiscard]] std::string log_tail(LiveObjects& cluster, const Inventory& inventory,
                                   const Step& task, const NodePtr& live);

/// Those of this very object, and not of an earlier one of its name.
[[nodiscard]] std::string latest_events(LiveObjects& cluster, const Node& live);

/// What keeps an object or its Pods from getting on, in one line.
[[nodiscard]] std::string hindrance(LiveObjects& cluster, const Step& step, const Node& live);

/// Reads the Secrets of a namespace that may be the release's, so that their values are blanked.
void learn_secrets_in(LiveObjects& cluster, const Inventory& inventory, const std::string& ns);

}  // namespace hookfilter
