#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "manifest/node.hpp"

// The fields that a user adds to the Kustomizations of the Flux layout.
namespace hookfilter {

/// Reads one value of `--kustomization`. Throws an Error if it would break the chain.
[[nodiscard]] NodePtr parse_flux_fields(std::string_view text);

/// `link` with `fields` merged into it. Lists add up, and null removes a field. An expression
/// for the health of a kind replaces an earlier one.
[[nodiscard]] NodePtr with_flux_fields(const NodePtr& link, const NodePtr& fields);

/// A warning if the old chain has settings that `links` lose, and that `fields` do not speak of.
[[nodiscard]] std::optional<std::string> lost_flux_fields(std::span<const NodePtr> old_links,
                                                          std::span<const NodePtr> links,
                                                          std::span<const NodePtr> fields);

}  // namespace hookfilter
