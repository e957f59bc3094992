#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "manifest/node.hpp"

namespace hookfilter {

/// One field that two versions of an object do not share. nullptr stands for absent.
struct Difference {
  /// Such as `spec.containers[web].image`, `spec.args[0]` or `metadata.labels["a.b/c"]`.
  std::string path;
  NodePtr before;
  NodePtr after;
};

/// What it means that the later version lacks a key.
enum class Absence : std::uint8_t { removal, no_opinion };

/// The items of a list are told apart by name where they have names, and else by position.
[[nodiscard]] std::vector<Difference> differences(const NodePtr& before, const NodePtr& after,
                                                  Absence absence);

}  // namespace hookfilter
