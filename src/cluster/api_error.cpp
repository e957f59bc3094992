#include "cluster/api_error.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

bool has_cause(const Node& status, std::string_view key, std::string_view value = {}) {
  return std::ranges::any_of(status["details"]["causes"].items, [&](const NodePtr& cause) {
    return value.empty() ? !(*cause)[key].string().empty() : (*cause)[key].text == value;
  });
}

/// The server's own refusals name the object in their details. A webhook's have none, and a
/// policy's have a cause without a field.
ApiError::Reason reason_in(int code, const Node& status) {
  using Reason = ApiError::Reason;
  const std::string_view reason = status["reason"].string();
  const Node& details = status["details"];
  const bool is_by_policy = has_cause(status, "message") && !has_cause(status, "field");
  switch (code) {
    case 400:
      return reason == "BadRequest" ? Reason::malformed : Reason::denied;
    case 401:
      return Reason::forbidden;
    case 403:
      return details.is_mapping() && !is_by_policy ? Reason::forbidden : Reason::denied;
    case 404:
      return details["name"].is_null()              ? Reason::unknown_kind
             : details["kind"].text == "namespaces" ? Reason::no_namespace
                                                    : Reason::not_found;
    case 409:
      return reason == "AlreadyExists"                             ? Reason::already_exists
             : has_cause(status, "reason", "FieldManagerConflict") ? Reason::conflict
                                                                   : Reason::stale;
    case 422:
      return has_cause(status, "field") ? Reason::invalid : Reason::denied;
    case 500:  // A server-side apply gives no reason for a field that its schema lacks.
      return reason.empty() ? Reason::malformed : Reason::internal;
    case 503:
    case 504:
      return Reason::internal;
    default:
      return Reason::other;
  }
}

}  // namespace

ApiError api_error(int code, std::string_view body) {
  using Reason = ApiError::Reason;
  constexpr std::size_t kLongestQuote = 500;
  const NodePtr status = tree_of_json(body);
  ApiError error;
  if (status && (*status)["kind"].text == "Status") {
    error = {reason_in(code, *status), (*status)["message"].text};
    for (const NodePtr& cause : (*status)["details"]["causes"].items) {
      error.causes.push_back({(*cause)["field"].text, (*cause)["message"].text});
    }
  } else {
    error = {code == 404                  ? Reason::unknown_kind
             : code == 401 || code == 403 ? Reason::forbidden
             : code == 0 || code >= 500   ? Reason::unreachable
                                          : Reason::other,
             std::string(trim(body).substr(0, kLongestQuote))};
  }
  if (code == 429) {
    error.reason = Reason::throttled;
  }
  if (error.message.empty()) {
    error.message = fmt::format("the answer was HTTP status {}", code);
  }
  return error;
}

}  // namespace hookfilter
