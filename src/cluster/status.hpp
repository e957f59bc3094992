#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "base/text.hpp"
#include "manifest/node.hpp"

// Reading the status of a live object.
namespace hookfilter {

[[nodiscard]] inline std::int64_t number(const Node& node, std::int64_t fallback = 0) {
  return parse_integer<std::int64_t>(node.text).value_or(fallback);
}

[[nodiscard]] inline bool is_being_deleted(const Node& live) {
  return !live["metadata"]["deletionTimestamp"].is_null();
}

/// The condition of this type if it has this status, else nullptr.
[[nodiscard]] inline const Node* condition(const Node& live, std::string_view type,
                                           std::string_view status = "True") {
  for (const NodePtr& item : live["status"]["conditions"].items) {
    if ((*item)["type"].text == type && (*item)["status"].text == status) {
      return item.get();
    }
  }
  return nullptr;
}

/// "Reason: the message", of a condition or the like. Either part may be absent.
[[nodiscard]] inline std::string reason_of(const Node& status) {
  const std::string_view reason = status["reason"].string();
  const std::string_view message = status["message"].string();
  return fmt::format("{}{}{}", reason, reason.empty() || message.empty() ? "" : ": ", message);
}

}  // namespace hookfilter
