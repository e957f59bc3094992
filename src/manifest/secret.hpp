#pragma once

#include <map>
#include <string>
#include <vector>

#include "manifest/change.hpp"

namespace hookfilter {

/// A Secret's values in base64 by key, as the API server would store them.
using SecretData = std::map<std::string, std::string>;

[[nodiscard]] SecretData secret_data(const Node& secret);

/// The values of a Secret or a ConfigMap as text, by key.
[[nodiscard]] std::map<std::string, std::string> text_data(const Node& root);

/// Adds to `changes` what gives a Secret's key the value `bytes`. That goes in `stringData` if
/// `model`, which may be nullptr, has the key there.
void set_secret_value(Changes& changes, const NodePtr& model, const std::string& key,
                      const std::string& bytes);

/// The keys that both have, with different values.
[[nodiscard]] std::vector<std::string> differing_keys(const SecretData& a, const SecretData& b);

/// All that a Secret keeps secret, as text and in base64. That includes what a malformed one holds
/// where a mapping of strings should be.
[[nodiscard]] std::vector<std::string> secret_values(const Node& secret);

}  // namespace hookfilter
