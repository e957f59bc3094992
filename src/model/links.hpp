#pragma once

#include <string_view>

#include "model/inventory.hpp"

namespace hookfilter {

/// Works out who uses whom: fills in `leads_to` and `first_items`, and each item's `identity`,
/// `is_namespaced`, `uses`, `home`, `referents`, `lacks` and `has_definition`. The releases must be
/// known.
///
/// If `default_namespace` is empty it is unknown. Objects without a namespace are then compared as
/// if in `default`, but a reference that finds nothing there may reach any namespace of its chart.
void link(Inventory& inventory, std::string_view default_namespace);

}  // namespace hookfilter
