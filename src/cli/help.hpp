#pragma once

#include <string>
#include <string_view>

#include "cli/options.hpp"

namespace hookfilter {

/// For `-h`: one screen.
[[nodiscard]] std::string short_help(Verb verb, std::string_view program);

/// For `--help`.
[[nodiscard]] std::string full_help(Verb verb, std::string_view program);

/// hookfilter(1), in roff.
[[nodiscard]] std::string man_page();

}  // namespace hookfilter
