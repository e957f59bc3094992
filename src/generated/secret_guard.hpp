#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "generated/secret_choices.hpp"
#include "manifest/change.hpp"

// No stored value of a Secret is replaced unless the user says so, in a cluster or in a file.
namespace hookfilter {

/// An object that is about to be written, and what is stored in its place.
struct Replacement {
  const Item* item = nullptr;
  NodePtr stored;           ///< nullptr if it is new.
  bool is_guarded = false;  ///< It is a Secret, and its stored values matter.
  /// Someone else has written these keys, so they stay unless the input has a value for them.
  std::set<std::string> foreign_keys;
};

struct SecretRuling {
  std::map<const Item*, Changes> changes;  ///< What keeps the stored values, and their copies.
  std::vector<std::string> refusals;       ///< Why nothing may be written.
  std::vector<std::string> warnings;
};

/// Decides on each stored value that `replacements` would change or remove.
[[nodiscard]] SecretRuling guard_secrets(const Inventory& inventory,
                                         std::span<const Replacement> replacements,
                                         const SecretChoices& choices);

}  // namespace hookfilter
