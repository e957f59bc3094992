#pragma once

#include <string>
#include <string_view>

#include "manifest/node.hpp"

namespace hookfilter {

/// `node` as one block-style document without markers, ending in a line break. Scalars keep their
/// quoting wherever it can carry their value, and no line is folded.
[[nodiscard]] std::string emit(const Node& node);

/// `text` in double quotes, as both YAML and JSON read it.
[[nodiscard]] std::string quote(std::string_view text);

}  // namespace hookfilter
