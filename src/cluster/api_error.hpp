#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace hookfilter {

/// Why a request has failed, by the code, the reason and the causes of the server's `Status`.
struct ApiError {
  enum class Reason : std::uint8_t {
    unreachable,  ///< Something other than the API server has answered, or nothing has.
    throttled,
    forbidden,  ///< The server does not know the user, or their roles or a quota do not allow it.
    not_found,
    unknown_kind,
    no_namespace,
    already_exists,
    stale,     ///< The object has changed since it was read.
    conflict,  ///< Another manager owns a field.
    invalid,
    malformed,  ///< It does not fit the schema of its kind.
    denied,     ///< A webhook or an admission policy says no.
    internal,   ///< What the server relies on has failed, such as a webhook.
    other,
  };

  struct Cause {
    std::string field;
    std::string message;
  };

  Reason reason = Reason::other;
  std::string message;  ///< For people only: it can quote any text of the object.
  std::vector<Cause> causes;
};

/// The error that an HTTP answer stands for. `code` is 0 if none came, and `body` then says why.
[[nodiscard]] ApiError api_error(int code, std::string_view body);

class ClusterError : public Failure {
 public:
  using Reason = ApiError::Reason;

  explicit ClusterError(const std::string& message, Reason reason = Reason::other)
      : Failure(message), reason_(reason) {}

  [[nodiscard]] Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

}  // namespace hookfilter
