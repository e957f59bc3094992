#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinds/kinds.hpp"
#include "manifest/node.hpp"

namespace hookfilter {

/// Names an object, which need not be in the input.
struct ObjectRef {
  std::string group;
  std::string kind;
  std::string ns;  ///< In a reference, empty for the namespace of the object that refers.
  std::string name;
};

/// That a manifest names another object.
struct Reference {
  ObjectRef target;
  bool optional = false;  ///< The Pod starts without it.
};

struct Container {
  bool is_init = false;
  std::string name;
  std::string command_line;  ///< `command` and `args`, joined by spaces.
  std::string environment;   ///< The literal values of `env`, joined by spaces.
};

/// What an object says beyond its metadata, as far as planning cares.
struct Spec {
  std::vector<Reference> references;
  std::vector<ObjectRef> subjects;    ///< The ServiceAccounts of a role binding.
  std::vector<Container> containers;  ///< Of its pod template, whatever the kind.
  std::string ttl;                    ///< A Job's `ttlSecondsAfterFinished`, if it has one.
  std::string defines;                ///< A CRD's "group/Kind".
  bool defines_cluster_scoped = false;
  /// A Secret for a ServiceAccount's token. Kubernetes deletes it whenever that account is absent.
  bool is_token = false;
  /// A Service without a selector, which leads to something that the input does not hold.
  bool leads_outside = false;

  /// Whether it makes Pods.
  [[nodiscard]] bool is_workload() const { return !containers.empty(); }
};

[[nodiscard]] Spec read_spec(const Kind& kind, const Node& root);

}  // namespace hookfilter
