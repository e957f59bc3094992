#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

/// The objects of `text` if it is JSON objects and white space, as `jq` prints them; else nothing.
[[nodiscard]] std::vector<std::string_view> json_objects(std::string_view text);

/// Valid JSON respelled so that a YAML reader gives it the same meaning, or nullopt if it needs no
/// change. YAML knows neither surrogate pairs nor, in kubectl, `\/`; it treats some characters as
/// line breaks or refuses them; and it wants a key's colon on the key's line.
[[nodiscard]] std::optional<std::string> json_as_yaml(std::string_view json);

}  // namespace hookfilter
