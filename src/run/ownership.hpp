#pragma once

#include <string_view>

#include "manifest/object.hpp"

namespace hookfilter {

/// Our mark on an object that no namespace of its own ties to a release.
constexpr std::string_view kReleaseNamespaceKey = "hookfilter/release-namespace";
constexpr std::string_view kHelmReleaseNamespaceKey = "meta.helm.sh/release-namespace";
constexpr std::string_view kHelmReleaseNameKey = "meta.helm.sh/release-name";

/// Namespaces and CRDs are shared between releases, so none owns them.
[[nodiscard]] inline bool can_be_owned(const Object& object) { return !object.is_setup(); }

/// The namespace of the release that `live` belongs to, by our mark or by Helm's, if that is not
/// `ns`; else empty.
[[nodiscard]] inline std::string_view other_owner(const Node& live, std::string_view ns) {
  for (const std::string_view key : {kReleaseNamespaceKey, kHelmReleaseNamespaceKey}) {
    const std::string_view owner = live["metadata"]["annotations"][key].string();
    if (!owner.empty() && owner != ns) {
      return owner;
    }
  }
  return {};
}

}  // namespace hookfilter
