#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "cluster/cluster.hpp"
#include "manifest/change.hpp"
#include "manifest/object.hpp"

namespace hookfilter {

constexpr std::string_view kReleaseKey = "hookfilter/release";
constexpr std::string_view kReleaseNamespaceKey = "hookfilter/release-namespace";
constexpr std::string_view kHelmReleaseNamespaceKey = "meta.helm.sh/release-namespace";
constexpr std::string_view kHelmReleaseNameKey = "meta.helm.sh/release-name";
/// A client-side `kubectl apply` keeps a copy of the whole object there.
constexpr std::string_view kLastAppliedKey = "kubectl.kubernetes.io/last-applied-configuration";

/// Whom a run acts for, or an object belongs to.
struct Owner {
  std::string ns;
  std::string release;  ///< Empty if it keeps no record.

  auto operator<=>(const Owner&) const = default;
  [[nodiscard]] bool has_record() const { return !release.empty(); }
};

/// Who has a live object.
struct Holder {
  enum class Tool : std::uint8_t { hookfilter, helm, other };

  Tool tool = Tool::other;
  Owner owner;  ///< As far as its marks tell. Helm leaves none on a hook.

  auto operator<=>(const Holder&) const = default;
  [[nodiscard]] bool is(const Owner& one) const { return tool == Tool::hookfilter && owner == one; }
  /// Whether a run without a record wrote it, which may have been one in the namespace `ns`.
  [[nodiscard]] bool is_unrecorded_in(std::string_view ns) const {
    return tool == Tool::hookfilter && !owner.has_record() && (owner.ns.empty() || owner.ns == ns);
  }
};

/// Marks decide, and Helm's beat ours. Without any, the managers do, if `live` was read with them.
[[nodiscard]] Holder holder_of(const Node& live);

/// Whether `live` is the release's, or was under Helm or before it had a record.
[[nodiscard]] bool may_be_of(const Owner& owner, const Node& live);

/// The names under which Helm manages fields of `live`. It uses that of its own binary.
[[nodiscard]] std::set<std::string> helm_managers(const Node& live);

/// Whether `live` has Helm's annotation that forbids deleting it.
[[nodiscard]] bool asks_to_be_kept(const Node& live);

/// Namespaces and CRDs are shared between releases, so none owns them.
[[nodiscard]] inline bool can_be_owned(const Object& object) { return !object.is_setup(); }

/// What makes a manifest show its owner. Without a record, only an object that no namespace ties to
/// a release is marked.
[[nodiscard]] Changes marks_of(const Owner& owner, const Object& object, bool is_namespaced);

}  // namespace hookfilter
