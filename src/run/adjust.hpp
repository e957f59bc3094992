#pragma once

#include <string>
#include <vector>

#include "manifest/change.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

struct Adjustment {
  Changes changes;
  std::vector<std::string> warnings;  ///< Each follows the object's label.
};

/// What makes a server-side apply take an object that Helm 3 would install, without changing what
/// it means. Throws an Error if nothing can.
[[nodiscard]] Adjustment adjust_for_server(const Object& object);

/// Moves a Secret's `stringData` to `data`. The server does that too, but then knows no manager of
/// those values, and so never removes one that a later version drops.
[[nodiscard]] Changes as_data(const Node& secret);

}  // namespace hookfilter
