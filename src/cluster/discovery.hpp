#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "manifest/object.hpp"

namespace hookfilter {

/// How an API server offers one kind.
struct Serving {
  std::string api_version;
  bool is_namespaced = true;
};

/// Asks an API server what it serves right now. It asks for each path once, so it is not for keeps.
class Discovery {
 public:
  /// Returns the JSON at a path of the server.
  using Fetch = std::function<NodePtr(const std::string& path)>;

  explicit Discovery(Fetch fetch) : fetch_(std::move(fetch)) {}

  /// The kind of `object` under its own API version if that is served, and else under another.
  /// nullopt means that no such object can exist.
  [[nodiscard]] std::optional<Serving> find(const Object& object);

 private:
  const Node& at(const std::string& path);
  std::vector<std::string> versions_of(std::string_view group);

  Fetch fetch_;
  std::map<std::string, NodePtr> answers_;
};

}  // namespace hookfilter
