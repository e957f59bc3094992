#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hookfilter {

constexpr std::string_view kRbacGroup = "rbac.authorization.k8s.io";
constexpr std::string_view kStorageGroup = "storage.k8s.io";
constexpr std::string_view kAdmissionGroup = "admissionregistration.k8s.io";

struct CustomKind;

/// What is known about one kind of object. The defaults describe a custom kind.
struct Kind {
  enum class Scope : std::uint8_t { namespaced, cluster };

  /// What an object of the kind is to a release.
  enum class Nature : std::uint8_t {
    active,     ///< It may run something that a task calls.
    passive,    ///< It runs nothing that a task could call.
    storage,    ///< It is passive, and deleting it destroys data.
    database,   ///< It is active, and deleting it destroys data.
    container,  ///< It is passive, and deleting it deletes other objects.
  };

  /// Where its manifest names other objects.
  enum class Links : std::uint8_t {
    pod_template,
    job_template,
    bare_template,
    pod,
    account,
    binding,
    claim,
    definition,
    secret,
    service,
    ingress,
    backend,  ///< Of the API server: a webhook configuration or an APIService.
    custom,   ///< Where its row says.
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
    job,
    bound,      ///< A claim has its volume.
    addressed,  ///< A load balancer has its address.
    available,  ///< The condition of that name is true.
  };

  std::string_view group;
  std::string_view name;
  std::uint8_t uninstall_rank = 0;  ///< Helm deletes lower ranks first.
  Scope scope = Scope::namespaced;
  Nature nature = Nature::active;
  Links links = Links::pod_template;
  Ready ready = Ready::at_once;
  std::uint8_t install_rank = 0;  ///< Its position in the table.
  /// Deleting it is known to destroy no data. If neither this nor `nature` says, nobody knows.
  bool is_disposable = false;
  const CustomKind* custom = nullptr;
};

/// What is known about a kind. Helm orders kinds by name alone, so a custom kind that is named like
/// a built-in one gets that one's ranks.
[[nodiscard]] Kind kind_of(std::string_view group, std::string_view name);

/// The API group of the built-in kind that has this name, if there is one.
[[nodiscard]] std::optional<std::string_view> built_in_group(std::string_view name);

/// Whether the kinds of an API group come from a CRD or an APIService, and not with Kubernetes.
[[nodiscard]] bool is_custom_group(std::string_view group);

/// The API group that has a kind today. That is `group`, unless Kubernetes has moved the kind.
[[nodiscard]] std::string_view current_group(std::string_view group, std::string_view name);

}  // namespace hookfilter
