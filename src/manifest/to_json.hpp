#pragma once

#include <nlohmann/json.hpp>

#include "manifest/node.hpp"

namespace hookfilter {

using Json = nlohmann::ordered_json;

/// `node` with the types that Kubernetes gives its scalars. A number that JSON cannot spell that
/// way, such as 0x1f, stays a string.
[[nodiscard]] Json json_of(const Node& node);

/// The tree of a JSON text, with its keys sorted; nullptr if it is no JSON.
[[nodiscard]] NodePtr tree_of_json(std::string_view text);

/// Indented, and with a final line break. Bytes that are not UTF-8, as a file's name may have, are
/// replaced.
[[nodiscard]] std::string dump(const Json& json);

}  // namespace hookfilter
