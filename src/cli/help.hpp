#pragma once

#include <string>
#include <string_view>

#include "cli/options.hpp"

namespace hookfilter {

[[nodiscard]] std::string help_text(Verb verb, std::string_view program);

/// hookfilter(1), in roff.
[[nodiscard]] std::string man_page();

}  // namespace hookfilter
