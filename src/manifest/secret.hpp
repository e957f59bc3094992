#pragma once

#include <map>
#include <string>
#include <vector>

#include "manifest/node.hpp"

namespace hookfilter {

/// A Secret's values in base64 by key, as the API server would store them.
using SecretData = std::map<std::string, std::string>;

[[nodiscard]] SecretData secret_data(const Node& secret);

/// The values of a Secret or a ConfigMap as text, by key.
[[nodiscard]] std::map<std::string, std::string> text_data(const Node& root);

/// The keys that both have, with different values.
[[nodiscard]] std::vector<std::string> differing_keys(const SecretData& a, const SecretData& b);

/// All that a Secret keeps secret, as text and in base64. That includes what a malformed one holds
/// where a mapping of strings should be.
[[nodiscard]] std::vector<std::string> secret_values(const Node& secret);

}  // namespace hookfilter
