#pragma once

#include <cstdint>
#include <string>

#include "manifest/change.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

/// What an object would put in the cluster, as a text to compare or to hash. Its style, its key
/// order, its namespace and the annotations that tools add on the way do not count. `changes` are
/// made first.
[[nodiscard]] std::string content_of(const Object& object, Changes changes = {});

/// Whether it is a ConfigMap or a Secret whose values no update may change.
[[nodiscard]] bool is_immutable(const Object& object);

/// What a ConfigMap or a Secret holds. `blank` is keys whose values are all empty.
enum class Values : std::uint8_t { none, blank, some };

[[nodiscard]] Values values_of(const Object& object);

}  // namespace hookfilter
