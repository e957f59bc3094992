#pragma once

#include <optional>
#include <string_view>

#include "manifest/parse.hpp"

namespace hookfilter {

/// Given a document that is no Kubernetes object: the error that explains it, if it is part of what
/// Helm prints about a release around the manifests.
[[nodiscard]] std::optional<SyntaxError> as_helm_report(std::string_view text);

/// Given a document and its `fault`: the error that explains it, if Helm 4 has cut the document out
/// of a List and so away from its anchors.
[[nodiscard]] std::optional<SyntaxError> as_split_list(std::string_view text,
                                                       const SyntaxError& fault);

}  // namespace hookfilter
