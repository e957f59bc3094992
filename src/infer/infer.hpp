#pragma once

#include "model/inventory.hpp"

namespace hookfilter {

/// Reads what the containers wait for and call, and then fills in `inventory.dependencies` from
/// every source of evidence. It knows nothing of events, targets or waves.
void infer(Inventory& inventory);

}  // namespace hookfilter
