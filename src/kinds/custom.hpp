#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kinds/kinds.hpp"

namespace hookfilter {

/// Something that a live object shows: a field such as `status.phase` with a value, or else the
/// type of a condition with its status.
struct Sign {
  std::string key;
  std::string value;
  std::string reason;  ///< Of the condition; empty for any.

  [[nodiscard]] bool is_condition() const { return key.find('.') == std::string::npos; }
  /// Whether `key` is a list of sets of Pods, each of which must have all its `replicas` ready.
  [[nodiscard]] bool counts_replicas() const { return value.empty(); }
};

/// The row of a kind that is described by its fields, and not by code. Users can add such rows.
/// manifest/fields.hpp explains paths and name patterns.
struct CustomKind {
  std::string group;
  std::string name;
  Kind::Scope scope = Kind::Scope::namespaced;
  Kind::Nature nature = Kind::Nature::passive;
  bool is_disposable = false;  ///< The user has said that it holds no data.

  std::vector<std::string> pods;        ///< The paths of mappings with the fields of a Pod spec.
  std::vector<std::string> containers;  ///< The paths of further containers.
  std::string pod_metadata;             ///< The path of the labels and annotations of its Pods.
  std::vector<std::string> uses;        ///< `Kind/PATTERN`, of a built-in kind or of `group`.
  std::vector<std::string> provides;    ///< The same, for what its controller makes of it.
  /// The paths of references to Secrets that it provides if they say `generate: true`.
  std::vector<std::string> generates;
  bool provides_when_mounted = false;  ///< What it provides exists only while a Pod mounts it.

  std::string ttl;           ///< The key of its `spec` that has it removed once it has ended.
  bool is_task = false;      ///< It runs to completion.
  std::vector<Sign> done;    ///< Any of these shows that it is ready or complete.
  std::vector<Sign> failed;  ///< Any of these shows that it never will be.
};

[[nodiscard]] std::span<const CustomKind> custom_kinds();

/// The last of `rows` that describes this kind, or nullptr.
[[nodiscard]] const CustomKind* find_row(std::span<const CustomKind> rows, std::string_view group,
                                         std::string_view name);

/// `kind` as `row` describes it. The result points to `row`.
[[nodiscard]] Kind described_by(Kind kind, const CustomKind& row);

/// The row for a custom kind that has none, once the user has called one of its objects a task.
[[nodiscard]] const CustomKind& any_task();

/// Whether the group belongs to Kubernetes, or to an add-on that charts commonly rely on.
[[nodiscard]] bool is_usually_installed(std::string_view group);

}  // namespace hookfilter
