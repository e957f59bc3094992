#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/node.hpp"

namespace hookfilter {

constexpr std::string_view kRbacGroup = "rbac.authorization.k8s.io";

/// A built-in object that another one names.
struct Reference {
  std::string_view group;  ///< A literal.
  std::string_view kind;   ///< A literal.
  std::string name;
  std::string ns;         ///< Empty for the namespace of the object that refers.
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
  std::vector<Reference> subjects;    ///< The ServiceAccounts of a role binding.
  std::vector<Container> containers;  ///< Of its pod template, whatever the kind.
  std::string ttl;                    ///< A Job's `ttlSecondsAfterFinished`, if it has one.
  std::string defines;                ///< A CRD's "group/Kind".
  bool defines_cluster_scoped = false;
  /// A Secret for a ServiceAccount's token. Kubernetes deletes it whenever that account is absent.
  bool is_token = false;

  /// Whether it makes Pods.
  [[nodiscard]] bool is_workload() const { return !containers.empty(); }
};

[[nodiscard]] Spec read_spec(std::string_view kind, const Node& root);

}  // namespace hookfilter
