#pragma once

#include <cstddef>
#include <string_view>

namespace hookfilter {

/// Where Helm installs a kind, except that webhook configurations come last: a webhook that is
/// not yet served would refuse the rest. Kinds that Helm does not know share one rank.
[[nodiscard]] std::size_t install_rank(std::string_view kind);

/// Where Helm uninstalls a kind. Kinds that it does not know come last here too.
[[nodiscard]] std::size_t uninstall_rank(std::string_view kind);

/// Whether a built-in kind has no namespace, whatever its manifest says.
[[nodiscard]] bool is_cluster_scoped(std::string_view group, std::string_view kind);

/// The API group that has a kind today. That is `group`, unless Kubernetes has moved the kind.
[[nodiscard]] std::string_view current_group(std::string_view group, std::string_view kind);

}  // namespace hookfilter
