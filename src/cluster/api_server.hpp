#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "cluster/cluster.hpp"
#include "cluster/http.hpp"
#include "cluster/proxy.hpp"

namespace hookfilter {

/// A real cluster, over one connection. A request is sent again if the server asks for patience, or
/// if it has answered before and is now away.
class ApiServer final : public Cluster {
 public:
  /// `timeout` is the time limit of a call that states none.
  ApiServer(const Connection& connection, std::chrono::milliseconds timeout);

  std::optional<Resource> find(std::string_view api_version, std::string_view kind,
                               const CallOptions& options) override;
  std::vector<Answer> send(std::span<const ApiRequest> requests,
                           const CallOptions& options) override;
  bool await_change(const Address& address, std::chrono::milliseconds at_most) override;

 private:
  using Time = std::chrono::steady_clock::time_point;
  using Type = std::pair<std::string, std::string>;  ///< An API version and a kind.
  struct Call;

  /// The watch of the object that was last waited for.
  struct Watch {
    std::string target;
    Time since;
    Time next_attempt;
    std::unique_ptr<HttpClient> client;  ///< nullptr between attempts.
    std::shared_ptr<HttpResponse> stream;
    bool is_open = false;
  };

  std::vector<HttpResponse> exchange(std::span<const HttpRequest> requests,
                                     const CallOptions& options);
  /// Takes a call as far as it can go now. Returns whether it has its last response.
  bool advance(Call& call, HttpClient& client, const CallOptions& options);
  /// How long to pause before sending it again; nullopt if the response is the last word.
  std::optional<std::chrono::milliseconds> pause_after(const HttpResponse& response);

  Proxy proxy_;
  std::chrono::milliseconds timeout_;
  bool has_answered_ = false;
  std::optional<Time> last_outage_;
  std::map<Type, Resource> resources_;  ///< Only kinds that exist: the others may come at any time.
  std::set<Type> once_served_;
  Watch watch_;
};

}  // namespace hookfilter
