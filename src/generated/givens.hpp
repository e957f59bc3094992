#pragma once

#include <span>
#include <string>
#include <vector>

#include "generated/draft.hpp"

// What a hash or a certificate may have been made from, beside the other generated values.
namespace hookfilter {

/// The values that `hash` may be made from, the likeliest first, and no more than can be tried in a
/// few seconds. `given` are the passwords among the chart's values.
[[nodiscard]] std::vector<Password> likely_passwords(TermId hash, const Explanation& terms,
                                                     const Drafts& drafts,
                                                     const Inventory& inventory,
                                                     std::span<const std::string> given);

/// The certificates in Secrets that are the same at each render.
[[nodiscard]] std::vector<std::string> given_certificates(const Explanation& terms,
                                                          const Inventory& inventory);

}  // namespace hookfilter
