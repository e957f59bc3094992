#pragma once

#include <span>
#include <string>

#include "run/release/record.hpp"

namespace hookfilter {

/// A table with a line for each release.
[[nodiscard]] std::string releases_as_text(std::span<const Record> records, Moment now);
[[nodiscard]] std::string releases_as_json(std::span<const Record> records, Moment now);

}  // namespace hookfilter
