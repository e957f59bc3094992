#pragma once

#include <set>
#include <string>

#include "manifest/change.hpp"

// Who has written which fields of a live object.
namespace hookfilter {

/// The names of the managers whose fields an apply of ours replaces or removes.
using OurManagers = std::set<std::string>;

/// The keys of a live Secret or ConfigMap that `ours` have not written, or not alone.
[[nodiscard]] std::set<std::string> foreign_keys(const Node& live, const OurManagers& ours);

/// Whether a live Secret or ConfigMap has a value that only someone else has written.
[[nodiscard]] bool has_foreign_values(const Node& live, const OurManagers& ours);

/// Whether anyone has written the field at `path`, which holds only keys, or a part of it.
[[nodiscard]] bool has_manager(const Node& live, const Path& path);

/// What keeps an apply of `wanted` from claiming each empty value that someone else has filled in.
[[nodiscard]] Changes yield_filled_values(const NodePtr& wanted, const Node& live,
                                          const OurManagers& ours);

}  // namespace hookfilter
