#include "manifest/content.hpp"

#include <algorithm>
#include <array>

#include "manifest/change.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

constexpr auto kPassingPrefixes = std::to_array<std::string_view>({
    "helm.sh/hook",
    "hookfilter/",
    "postrenderer.helm.sh/",
    "config.k8s.io/",
    "config.kubernetes.io/",
    "internal.config.kubernetes.io/",
    "kustomize.config.k8s.io/",
});

}  // namespace

std::string content_of(const Object& object, Changes changes) {
  changes.push_back({{"metadata", "namespace"}, std::nullopt});
  if (object.annotations.empty()) {
    changes.push_back({{"metadata", "annotations"}, std::nullopt});
  }
  for (const auto& annotation : object.annotations) {
    const std::string& key = annotation.first;
    if (std::ranges::any_of(kPassingPrefixes,
                            [&](auto prefix) { return key.starts_with(prefix); })) {
      changes.push_back(remove_annotation(key));
    }
  }
  return canonical(*changed(parse(object.text).root, changes));
}

}  // namespace hookfilter
