#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "manifest/node.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

constexpr std::string_view kStdinName = "<stdin>";

/// The bytes of one input, and what to call it in messages.
struct InputFile {
  std::string name;
  std::string bytes;
};

/// What kustomize sends to a KRM function beside the objects.
struct FunctionInput {
  Location location;
  NodePtr config;  ///< `functionConfig`; null if there is none.
};

struct Manifests {
  std::vector<Object> objects;  ///< In input order, with lists expanded to their items.
  std::vector<std::string> warnings;
  std::optional<FunctionInput> function;  ///< Set if the input was a ResourceList.
};

/// Reads every object of `files`. Throws an Error that locates the first fault in input order.
[[nodiscard]] Manifests read_manifests(std::vector<InputFile> files, unsigned threads = 1);

/// Reads a file that holds at most one YAML or JSON document of any shape, such as a config file.
/// The lines of its nodes count from `Location::line`.
[[nodiscard]] std::pair<NodePtr, Location> read_document(InputFile file);

}  // namespace hookfilter
