#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/pattern.hpp"

// What the user and the chart's author say about single objects: `--needs`, `--role`, `--ignore`,
// and the annotations of the same names.
namespace hookfilter {

/// One use of one of the three flags.
struct Hint {
  Pattern pattern;
  std::string value;
  std::string origin;  ///< The flag, or the place in the config file.
};

struct Hints {
  std::vector<Hint> needs;
  std::vector<Hint> roles;
  std::vector<Hint> ignores;
  std::vector<std::string> rule_names;  ///< What can be ignored.
};

/// Throws an Error for a word that names no role.
[[nodiscard]] Role parse_role(std::string_view text);

/// Throws an Error unless `text` has the form `[NAMESPACE:]Kind/name`.
void check_need(std::string_view text);

/// Fills in each item's `given_role`, `needs` and `ignored`, and makes or unmakes it a hook as its
/// role requires. The items must be linked. A flag replaces the annotation for the role and the
/// needs, and adds to what it ignores.
///
/// Throws a located Error for a bad value, a need that is not in the input, and a cycle of needs.
void apply_hints(Inventory& inventory, const Hints& hints);

}  // namespace hookfilter
