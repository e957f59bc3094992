#include "manifest/content.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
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

bool is_immutable(const Object& object) {
  return object.holds_values() && contains(object.text, "immutable") &&
         (*parse(object.text).root)["immutable"].is_true();
}

Values values_of(const Object& object) {
  const NodePtr root = parse(object.text).root;
  Values values = Values::none;
  for (const std::string_view field : {"data", "stringData", "binaryData"}) {
    for (const Entry& entry : (*root)[field].entries) {
      values = std::max(values, entry.value->string().empty() ? Values::blank : Values::some);
    }
  }
  return values;
}

}  // namespace hookfilter
