#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster/api_error.hpp"
#include "manifest/node.hpp"

namespace hookfilter {

/// Our name among the managers of an object's fields.
constexpr std::string_view kOurManager = "hookfilter";

/// How an API server offers one kind.
struct Resource {
  std::string api_version;
  std::string kind;
  std::string plural;
  bool is_namespaced = true;
};

/// A kind of the core group, which every server has. Its objects are in namespaces.
[[nodiscard]] inline Resource core_resource(std::string kind, std::string plural) {
  return {"v1", std::move(kind), std::move(plural)};
}

/// One object, or without a name all of a kind.
struct Address {
  Resource resource;
  std::string ns;  ///< Ignored for a cluster-scoped kind. Empty for a list of all namespaces.
  std::string name;
};

struct ApiRequest {
  enum class Verb : std::uint8_t {
    get,
    list,  ///< The answer is a sequence of objects.
    log,   ///< Of a Pod. The answer is one scalar.
    create,
    replace,
    apply,  ///< Server-side.
    merge_patch,
    json_patch,
    remove,
  };

  Verb verb = Verb::get;
  Address address;
  std::string body;                                             ///< YAML or JSON.
  std::vector<std::pair<std::string, std::string>> parameters;  ///< Such as `force` or `dryRun`.
};

struct Answer {
  NodePtr object;  ///< nullptr if there is an error.
  std::optional<ApiError> error;

  [[nodiscard]] bool is(ApiError::Reason reason) const { return error && error->reason == reason; }
  /// Whether the object of a `get` or a `remove` does not exist.
  [[nodiscard]] bool is_absent() const {
    return is(ApiError::Reason::not_found) || is(ApiError::Reason::no_namespace);
  }
};

struct CallOptions {
  /// For each answer, retries included; nullopt leaves that to the cluster's own setting.
  std::optional<std::chrono::milliseconds> time_limit;
  /// Called before each request, and a few times a second. It throws to stop the call.
  std::function<void()> on_tick;
};

/// An API server.
class Cluster {
 public:
  Cluster() = default;
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  virtual ~Cluster() = default;

  /// The kind under this API version if that is served, and else under another. nullopt means that
  /// no such object can exist now. Throws ClusterError if the server cannot tell.
  virtual std::optional<Resource> find(std::string_view api_version, std::string_view kind,
                                       const CallOptions& options) = 0;

  /// Sends the requests side by side, and returns their answers in the same order.
  virtual std::vector<Answer> send(std::span<const ApiRequest> requests,
                                   const CallOptions& options) = 0;

  /// Waits for at most this long. Returns false if the object is as it was when the last call about
  /// it returned, and true if it may have changed.
  virtual bool await_change(const Address& address, std::chrono::milliseconds at_most) = 0;

  Answer ask(const ApiRequest& request, const CallOptions& options = {}) {
    return std::move(send({&request, 1}, options).front());
  }
};

/// The object of `answer`. If there is none, throws a ClusterError that says "cannot ACTION: why".
[[nodiscard]] inline const NodePtr& object_in(const Answer& answer, std::string_view action) {
  if (answer.error) {
    throw ClusterError("cannot " + std::string(action) + ": " + answer.error->message,
                       answer.error->reason);
  }
  return answer.object;
}

}  // namespace hookfilter
