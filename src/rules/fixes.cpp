#include "rules/fixes.hpp"

#include <fmt/format.h>

#include <array>

#include "model/pattern.hpp"
#include "plan/finding.hpp"

namespace hookfilter::fixes {

std::string option_for(std::string_view option, const Object& object, std::string_view value) {
  return fmt::format("{} '{}={}'", option, quotable_pattern(std::array{object.label()}), value);
}

std::string flag(std::string_view condition, std::string_view option, std::string_view value) {
  return fmt::format("{}: {} '{}={}'", condition, option, kSubject, value);
}

std::string flag(std::string_view condition, std::string_view option, const Object& object,
                 std::string_view value) {
  return fmt::format("{}: {}", condition, option_for(option, object, value));
}

std::string create_beforehand(const Object& object) {
  return flag(fmt::format("Create {} yourself, annotate it with {}=keep, and leave it out",
                          object.label(), kResourcePolicyKey),
              "--move", object, "drop");
}

}  // namespace hookfilter::fixes
