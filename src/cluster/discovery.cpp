#include "cluster/discovery.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "kinds/kinds.hpp"

namespace hookfilter {

const Node& Discovery::at(const std::string& path) {
  NodePtr& answer = answers_[path];
  if (!answer) {
    answer = fetch_(path);
  }
  return *answer;
}

std::vector<std::string> Discovery::versions_of(std::string_view group) {
  if (group.empty()) {
    return {"v1"};
  }
  std::vector<std::string> versions;
  for (const NodePtr& served : at("/apis")["groups"].items) {
    if ((*served)["name"].text == group) {
      for (const NodePtr& version : (*served)["versions"].items) {
        versions.push_back((*version)["groupVersion"].text);
      }
    }
  }
  return versions;
}

std::optional<Serving> Discovery::find(const Object& object) {
  std::vector<std::string> versions = versions_of(current_group(object.group(), object.kind));
  std::ranges::stable_partition(versions, [&](const auto& v) { return v == object.api_version; });
  for (const std::string& version : versions) {
    const std::string path = (contains(version, "/") ? "/apis/" : "/api/") + version;
    for (const NodePtr& resource : at(path)["resources"].items) {
      const bool is_subresource = contains((*resource)["name"].text, "/");
      if ((*resource)["kind"].text == object.kind && !is_subresource) {
        return Serving{version, (*resource)["namespaced"].is_true()};
      }
    }
  }
  return std::nullopt;
}

}  // namespace hookfilter
