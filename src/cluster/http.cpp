#include "cluster/http.hpp"

#include <limits>
#include <utility>

// Boost 1.74 needs <utility> first.
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/text.hpp"
#include "base/version.hpp"

namespace hookfilter {
namespace {

namespace http = boost::beast::http;
using boost::asio::local::stream_protocol;

/// One request on a connection of its own. Its pending operation keeps it alive.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(boost::asio::io_context& context, const HttpRequest& request,
           std::shared_ptr<HttpResponse> response)
      : socket_(context), response_(std::move(response)) {
    constexpr std::size_t kReadSize = std::size_t{1} << 16U;
    request_.method_string(request.method);
    request_.target(request.target);
    request_.set(http::field::host, "localhost");
    request_.set(http::field::user_agent, "hookfilter/" + std::string(kVersion));
    request_.set(http::field::accept, "application/json, */*");
    if (!request.content_type.empty()) {
      request_.set(http::field::content_type, request.content_type);
    }
    request_.body() = request.body;
    request_.prepare_payload();
    parser_.body_limit(std::numeric_limits<std::uint64_t>::max());
    parser_.header_limit(std::numeric_limits<std::uint32_t>::max());  // Warnings are headers.
    buffer_.reserve(kReadSize);
  }

  void connect(const std::string& path) { socket_.async_connect(path, then(&Exchange::write)); }

 private:
  using Next = void (Exchange::*)();

  /// What an operation calls when it ends.
  struct Handler {
    std::shared_ptr<Exchange> self;
    Next next;

    void operator()(const boost::system::error_code& error, std::size_t /*bytes*/ = 0) const {
      if (error) {
        *self->response_ = {.body = "the connection failed: " + error.message(), .is_over = true};
      } else {
        std::invoke(next, self);
      }
    }
  };

  Handler then(Next next) { return {shared_from_this(), next}; }

  void write() { http::async_write(socket_, request_, then(&Exchange::read)); }

  void read() { http::async_read_some(socket_, buffer_, parser_, then(&Exchange::take)); }

  void take() {
    auto& message = parser_.get();
    const auto retry_after = message[http::field::retry_after];
    response_->code = static_cast<int>(message.result_int());
    response_->retry_after = std::chrono::seconds(
        parse_integer<unsigned>({retry_after.data(), retry_after.size()}).value_or(0));
    response_->body += std::exchange(message.body(), {});
    response_->is_over = parser_.is_done();
    if (!response_->is_over) {
      read();
    }
  }

  stream_protocol::socket socket_;
  http::request<http::string_body> request_;
  http::response_parser<http::string_body> parser_;
  boost::beast::flat_buffer buffer_;
  std::shared_ptr<HttpResponse> response_;
};

}  // namespace

struct HttpClient::Loop {
  boost::asio::io_context context{1};
  /// With this, the context waits for its time even if no request is under way.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work{
      context.get_executor()};
};

HttpClient::HttpClient() : loop_(std::make_unique<Loop>()) {}

HttpClient::~HttpClient() = default;

std::shared_ptr<HttpResponse> HttpClient::start(const std::string& socket,
                                                const HttpRequest& request) {
  auto response = std::make_shared<HttpResponse>();
  std::make_shared<Exchange>(loop_->context, request, response)->connect(socket);
  return response;
}

void HttpClient::advance(std::chrono::milliseconds at_most) {
  loop_->context.run_one_for(at_most);
  loop_->context.poll();
}

}  // namespace hookfilter
