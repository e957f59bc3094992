#pragma once

#include <set>
#include <string>
#include <string_view>

#include "manifest/object.hpp"

namespace hookfilter {

/// What an object does, as a text to hash that is the same for two renders of one chart. It leaves
/// out all metadata, the values of a Secret, and whatever looks like a time, a random word or a
/// password. It also leaves out `names`, since a hook's name may be random without looking so.
[[nodiscard]] std::string gist_of(const Object& object, const std::set<std::string_view>& names);

}  // namespace hookfilter
