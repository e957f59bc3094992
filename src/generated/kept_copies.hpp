#pragma once

#include <span>
#include <string>

#include "generated/secret_guard.hpp"

namespace hookfilter {

/// A key of a Secret that keeps its stored value. Both values are decoded.
struct KeptValue {
  const Item* secret = nullptr;
  std::string key;
  std::string rendered;  ///< Empty if the input has none.
  std::string stored;
};

/// A render may repeat a value outside its Secret, and has a `caBundle` for each certificate. This
/// adds to `ruling` the changes that make those agree with what is kept, and a refusal for each
/// one whose right value cannot be proved.
void keep_copies(const Inventory& inventory, std::span<const Replacement> replacements,
                 std::span<const KeptValue> kept, SecretRuling& ruling);

}  // namespace hookfilter
