#pragma once

#include <string_view>

// What deleting a custom resource destroys. A kind that neither function knows may hold data.
namespace hookfilter {

/// Whether its operator deletes stored data with it. The databases that have a row say so there.
[[nodiscard]] bool is_data_kind(std::string_view group, std::string_view name);

/// Whether applying its manifest again brings back all that deleting it has taken.
[[nodiscard]] bool is_disposable_kind(std::string_view group, std::string_view name);

/// Whether a custom kind without a row is known to have no namespace.
[[nodiscard]] bool is_cluster_kind(std::string_view group, std::string_view name);

}  // namespace hookfilter
