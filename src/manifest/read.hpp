#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "manifest/node.hpp"
#include "manifest/object.hpp"
#include "manifest/pieces.hpp"

namespace hookfilter {

constexpr std::string_view kStdinName = "<stdin>";

/// What kustomize sends to a KRM function beside the objects.
struct FunctionInput {
  Location location;
  NodePtr config;  ///< `functionConfig`; null if there is none.
};

struct Manifests {
  std::vector<Object> objects;            ///< In input order, with lists expanded to their items.
  std::optional<FunctionInput> function;  ///< Set if the input was a ResourceList.
  unsigned threads = 1;                   ///< How many threads an input of this size got.
};

/// Reads every object of the documents that `produce` gives to its argument, starting while it
/// runs. Throws an Error that locates the first fault in input order.
///
/// With `threads` 0, the number follows the size of the input, up to one for each core.
[[nodiscard]] Manifests read_manifests(const std::function<void(const TakePiece&)>& produce,
                                       unsigned threads);

/// The same for one input that is in memory.
[[nodiscard]] Manifests read_manifests(InputFile file);

/// The object that `text` describes, at the location of `object`.
[[nodiscard]] Object with_text(const Object& object, std::string text);

/// Reads a file that holds at most one YAML or JSON document of any shape, such as a config file.
/// The lines of its nodes count from `Location::line`.
[[nodiscard]] std::pair<NodePtr, Location> read_document(InputFile file);

}  // namespace hookfilter
