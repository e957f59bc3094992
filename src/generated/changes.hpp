#pragma once

#include "generated/previous.hpp"

// Whether an object comes out as it was. What our own rules and the API server add does not count.
namespace hookfilter {

/// For a Secret or a ConfigMap.
[[nodiscard]] bool has_same_data(const Node& root, const PreviousObject& previous);

/// Whether a run has updated `data` in the cluster, and has stopped before it came to `user`.
[[nodiscard]] bool is_updated_since(const PreviousObject& data, const PreviousObject& user);

/// Whether every field of a rendered object is in `previous`, apart from what makes it a hook.
[[nodiscard]] bool is_contained_in(const NodePtr& root, const PreviousObject& previous);

/// For an object that runs to completion.
[[nodiscard]] bool does_same_work(const Node& root, const PreviousObject& previous);

}  // namespace hookfilter
