#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kinds/kinds.hpp"
#include "manifest/fields.hpp"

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
  bool optional = false;    ///< The Pod starts without it.
  bool is_mounted = false;  ///< Its keys become files of the Pod.
};

/// An entry of a container's `env`; or, if it has no name, of its `envFrom`.
struct Variable {
  std::string name;
  std::string value;                  ///< With a source, the key there.
  std::optional<std::size_t> source;  ///< The index of a reference to a ConfigMap or a Secret.
};

struct Container {
  bool is_init = false;
  std::string name;
  std::string image;
  std::string command_line;  ///< `command` and `args`, joined by spaces, without comments.
  std::vector<Variable> environment;
};

/// The name of a subject that stands for all ServiceAccounts of its namespace, or of any if that is
/// empty.
constexpr std::string_view kEveryAccount = "*";

/// What an object says beyond its metadata, as far as planning cares.
struct Spec {
  std::vector<Reference> references;
  std::vector<ObjectRef> subjects;    ///< The ServiceAccounts of a role binding.
  std::vector<ObjectRef> provides;    ///< What a controller makes of it.
  std::vector<Container> containers;  ///< Of its pod template, whatever the kind.
  std::string scales;                 ///< The workload of an autoscaler, as "Kind/name".
  Labels pod_labels;
  Labels selector;           ///< Of a Service.
  std::vector<int> ports;    ///< Of a Service, and those that they lead to.
  std::string ttl;           ///< A Job's `ttlSecondsAfterFinished`, if it has one.
  std::string_view ttl_key;  ///< The key of its `spec` that has it removed once it has ended.
  std::string defines;       ///< A CRD's "group/Kind".
  bool defines_cluster_scoped = false;
  /// A Secret for a ServiceAccount's token. Kubernetes deletes it whenever that account is absent.
  bool is_token = false;
  /// A Service without a selector, which leads to something that the input does not hold.
  bool leads_outside = false;
  bool hides_provided = false;  ///< The names of what it provides are encrypted.
  bool makes_pods = false;
  bool makes_claims = false;    ///< It has templates for volume claims, as a StatefulSet may.
  bool deletes_claims = false;  ///< Kubernetes deletes those claims together with it.

  [[nodiscard]] bool is_workload() const { return makes_pods; }

  /// Adds a reference, unless `name` is empty.
  void refer(std::string_view group, std::string_view kind, std::string_view name,
             bool optional = false);
};

[[nodiscard]] Spec read_spec(const Kind& kind, const Node& root);

}  // namespace hookfilter
