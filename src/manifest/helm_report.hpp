#pragma once

#include <optional>
#include <string_view>

#include "manifest/parse.hpp"

namespace hookfilter {

/// Given a document that is no Kubernetes object: the error that explains it, if it is part of what
/// Helm prints about a release around the manifests.
[[nodiscard]] std::optional<SyntaxError> as_helm_report(std::string_view text);

}  // namespace hookfilter
