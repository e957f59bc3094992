#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace hookfilter {

struct HttpRequest {
  std::string method;
  std::string target;
  std::string content_type;
  std::string body;
};

/// An answer, as far as it has arrived.
struct HttpResponse {
  int code = 0;
  std::string body;  ///< If the connection has failed, the code is 0 and this says why.
  std::chrono::seconds retry_after{};
  bool is_over = false;
};

/// Requests to the server on a Unix socket. They run side by side, and only during `advance`.
class HttpClient {
 public:
  HttpClient();
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient();

  /// The result fills up as the answer arrives. Destroying the client abandons the request.
  [[nodiscard]] std::shared_ptr<HttpResponse> start(const std::string& socket,
                                                    const HttpRequest& request);

  /// Returns once some request has got further, or after `at_most`.
  void advance(std::chrono::milliseconds at_most);

 private:
  struct Loop;

  std::unique_ptr<Loop> loop_;
};

}  // namespace hookfilter
