#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "manifest/read.hpp"
#include "rules/planner.hpp"

/// Small inputs for the unit tests.
namespace hookfilter::test {

inline std::vector<Object> objects_of(std::string text) {
  return read_manifests({"test", std::move(text)}).objects;
}

inline Inventory inventory_of(std::string text, std::string ns = "") {
  return take_inventory(objects_of(std::move(text)), {.default_namespace = std::move(ns)});
}

/// One document in flow style. `metadata` and `rest` are further entries of their mappings.
inline std::string document(std::string_view api_version, std::string_view kind,
                            std::string_view name, std::string_view metadata = "",
                            std::string_view rest = "") {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}, {}}}, {}}}\n",
                     api_version, kind, name, metadata, rest);
}

/// The `metadata` of a hook.
inline std::string hook(std::string_view events, std::string_view policy = "before-hook-creation") {
  return fmt::format("annotations: {{helm.sh/hook: '{}', helm.sh/hook-delete-policy: '{}'}}",
                     events, policy);
}

/// The `rest` of a workload whose pod spec has these further entries.
inline std::string pod(std::string_view entries = "containers: [{}]") {
  return fmt::format("spec: {{template: {{spec: {{containers: [{{}}], {}}}}}}}", entries);
}

}  // namespace hookfilter::test
