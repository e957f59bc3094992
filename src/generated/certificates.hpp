#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

constexpr std::string_view kRotatedCause = "it is rotated";

/// A certificate or a key in PEM.
struct PemVersions {
  std::string rendered;
  std::string former;  ///< Empty if it had none.
  bool is_rotated = false;
};

/// What becomes of some generated certificates and keys. A certificate, its key and its CA are one
/// group, which is kept or renewed as a whole.
///
/// Returns for each why its group has to be renewed, or "" if it can stay or is all new. `given`
/// are the certificates that the chart does not generate, which may have signed the others.
[[nodiscard]] std::vector<std::string> renewal_causes(std::span<const PemVersions> blocks,
                                                      std::span<const std::string> given);

}  // namespace hookfilter
