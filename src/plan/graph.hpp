#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "plan/item.hpp"

namespace hookfilter {

/// Works out who uses whom: fills in `identity`, `is_namespaced`, `uses` and `home` of each item,
/// and returns the number of identities.
///
/// If `default_namespace` is empty it is unknown. Objects without a namespace are then compared as
/// if in `default`, but a reference that finds nothing there may reach any namespace.
std::size_t link(std::span<Item> items, std::string_view default_namespace);

}  // namespace hookfilter
