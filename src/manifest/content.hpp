#pragma once

#include <string>

#include "manifest/object.hpp"

namespace hookfilter {

/// What an object would put in the cluster, as a text to compare or to hash. Its style, its key
/// order, its namespace and the annotations that tools add on the way do not count.
[[nodiscard]] std::string content_of(const Object& object);

}  // namespace hookfilter
