#include "cluster/discovery.hpp"

#include <fmt/format.h>

#include <tuple>

#include "base/text.hpp"
#include "kinds/kinds.hpp"
#include "manifest/object.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kAction = "ask the server for its kinds";

/// The list under `key` of what is at `path`, or nothing if the server has no such path.
std::vector<NodePtr> listed_at(const std::string& path, std::string_view key, const Fetch& fetch) {
  const Answer answer = fetch(path);
  return answer.is(ApiError::Reason::unknown_kind) ? std::vector<NodePtr>()
                                                   : (*object_in(answer, kAction))[key].items;
}

std::optional<Resource> in_version(std::string_view api_version, std::string_view kind,
                                   const Fetch& fetch) {
  for (const NodePtr& one : listed_at(path_of_version(api_version), "resources", fetch)) {
    const std::string& plural = (*one)["name"].text;
    if ((*one)["kind"].text == kind && !contains(plural, "/")) {  // That is a subresource.
      return Resource{std::string(api_version), std::string(kind), plural,
                      (*one)["namespaced"].is_true()};
    }
  }
  return std::nullopt;
}

}  // namespace

std::string path_of_version(std::string_view api_version) {
  std::string path = contains(api_version, "/") ? "/apis" : "/api";
  for (const std::string_view part : split(api_version, '/')) {
    path += "/" + percent_encoded(part);
  }
  return path;
}

std::optional<Resource> discover(std::string_view api_version, std::string_view kind,
                                 const Fetch& fetch) {
  if (auto resource = in_version(api_version, kind, fetch)) {
    return resource;
  }
  const Object object{.api_version = std::string(api_version)};
  const std::string_view group = current_group(object.group(), kind);
  if (group.empty()) {
    return api_version == "v1" ? std::nullopt : in_version("v1", kind, fetch);
  }
  for (const NodePtr& version : listed_at("/apis/" + percent_encoded(group), "versions", fetch)) {
    if (auto resource = in_version((*version)["groupVersion"].text, kind, fetch)) {
      return resource;
    }
  }
  return std::nullopt;
}

}  // namespace hookfilter
