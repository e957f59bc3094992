#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "cluster/api_error.hpp"
#include "run/stopped.hpp"

namespace hookfilter {

/// An apply that the server has refused.
struct Refusal {
  /// What further questions to the server have shown.
  enum class Diagnosis : std::uint8_t {
    none,
    immutable,    ///< The manifest is valid, so creating the object anew would get past it.
    leftover,     ///< The server objects only to defaults that it has given the previous version.
    unpermitted,  ///< The user's roles do not allow the write, or granting what it grants.
  };

  const Step* step = nullptr;
  ApiError error;  ///< Without the values of Secrets.
  Diagnosis diagnosis = Diagnosis::none;

  /// "Job/a is refused: ...", without the server's dumps of the object.
  [[nodiscard]] std::string in_brief() const;
  /// Whether the server lacks its kind or cannot reach its webhook, which may pass.
  [[nodiscard]] bool is_too_early() const {
    return error.reason == ApiError::Reason::unknown_kind ||
           error.reason == ApiError::Reason::internal;
  }
};

/// Adds to `remedy` what gets past a refusal.
void add_remedy(const Refusal& refusal, Remedy& remedy);

/// A line for each of the first few refusals, with the remedy for all.
[[nodiscard]] Stopped stop_for(std::span<const Refusal> refusals, std::string_view ending = "");

}  // namespace hookfilter
