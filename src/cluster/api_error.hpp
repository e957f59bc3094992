#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cluster/stopped.hpp"

namespace hookfilter {

/// Why an apply was refused. Only the words of the API server and of kubectl tell that.
enum class ApiError : std::uint8_t {
  conflict,  ///< Another manager owns a field.
  unknown_kind,
  no_namespace,
  no_webhook,   ///< A webhook does not answer.
  denied,       ///< A webhook or an admission policy says no.
  unpermitted,  ///< The user's roles do not allow it.
  malformed,    ///< It does not fit the schema of its kind.
  immutable,    ///< Creating the object anew would get past it.
  invalid,
  other,
};

[[nodiscard]] ApiError error_in(std::string_view message);

/// Adds to `remedy` what gets past a refusal.
void add_remedy(ApiError refusal, Remedy& remedy);

/// What kubectl said about the object `label`, without its advice and its dumps of the object.
[[nodiscard]] std::string in_brief(std::string_view label, std::string_view message);

}  // namespace hookfilter
