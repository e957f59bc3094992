#pragma once

#include <string>

#include "manifest/change.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

/// What an object would put in the cluster, as a text to compare or to hash. Its style, its key
/// order, its namespace and the annotations that tools add on the way do not count. `changes` are
/// made first.
[[nodiscard]] std::string content_of(const Object& object, Changes changes = {});

}  // namespace hookfilter
