#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/node.hpp"
#include "output/layout.hpp"

namespace hookfilter {

constexpr std::string_view kCsoConfigName = "clusteraddon.yaml";

struct CsoStages {
  std::vector<NodePtr> install;
  std::vector<NodePtr> upgrade;
};

/// clusteraddon.yaml with `stages` as the steps of the add-on `name`. Everything else in `existing`
/// keeps its values, and the steps take the place of those that an earlier run wrote.
[[nodiscard]] File cso_config(const std::optional<std::string>& existing, const std::string& name,
                              const CsoStages& stages);

}  // namespace hookfilter
