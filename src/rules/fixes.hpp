#pragma once

#include <string>
#include <string_view>

#include "manifest/object.hpp"

/// The ways out that findings offer. One with flags reads "CONDITION: FLAGS", and the tests follow
/// each such line.
namespace hookfilter::fixes {

/// "--move 'Job/seed=main'".
[[nodiscard]] std::string option_for(std::string_view option, const Object& object,
                                     std::string_view value);

/// For the object of the finding: "CONDITION: --move 'Kind/NAME=main'".
[[nodiscard]] std::string flag(std::string_view condition, std::string_view option,
                               std::string_view value);

/// The same for another object.
[[nodiscard]] std::string flag(std::string_view condition, std::string_view option,
                               const Object& object, std::string_view value);

/// For an object with data that comes too late. It must never be made a hook.
[[nodiscard]] std::string create_beforehand(const Object& object);

}  // namespace hookfilter::fixes
