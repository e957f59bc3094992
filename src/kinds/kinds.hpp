#pragma once

#include <cstdint>
#include <string_view>

namespace hookfilter {

constexpr std::string_view kRbacGroup = "rbac.authorization.k8s.io";

/// What is known about one kind of object. The defaults describe a custom kind.
struct Kind {
  enum class Scope : std::uint8_t { namespaced, cluster };

  /// What an object of the kind is to a release.
  enum class Nature : std::uint8_t {
    active,     ///< It may run something that a task calls.
    passive,    ///< It runs nothing that a task could call.
    storage,    ///< It is passive, and deleting it destroys data.
    container,  ///< It is passive, and deleting it deletes other objects.
  };

  /// Where its manifest names other objects.
  enum class Links : std::uint8_t {
    pod_template,
    job_template,
    pod,
    account,
    binding,
    claim,
    definition,
    secret,
    service,
  };

  /// What shows that it is ready.
  enum class Ready : std::uint8_t {
    at_once,
    established,
    deployment,
    stateful_set,
    daemon_set,
    replica_set,
    pod,
  };

  std::string_view group;
  std::string_view name;
  std::uint8_t uninstall_rank = 0;  ///< Helm deletes lower ranks first.
  Scope scope = Scope::namespaced;
  Nature nature = Nature::active;
  Links links = Links::pod_template;
  Ready ready = Ready::at_once;
  std::uint8_t install_rank = 0;  ///< Its position in the table.
};

/// What is known about a kind. Helm orders kinds by name alone, so a custom kind that is named like
/// a built-in one gets that one's ranks.
[[nodiscard]] Kind kind_of(std::string_view group, std::string_view name);

/// The API group that has a kind today. That is `group`, unless Kubernetes has moved the kind.
[[nodiscard]] std::string_view current_group(std::string_view group, std::string_view name);

}  // namespace hookfilter
