#pragma once

#include <cstdint>

#include "manifest/object.hpp"

namespace hookfilter {

/// The groups in which objects are deleted. Each is gone before the next starts.
enum class TeardownGroup : std::uint8_t {
  webhooks,          ///< Without its backend, a webhook would refuse requests, deletions included.
  custom_resources,  ///< Only their operator can lift their finalizers.
  rest,
};

[[nodiscard]] inline TeardownGroup teardown_group(const Object& object) {
  if (object.is_webhook_configuration()) {
    return TeardownGroup::webhooks;
  }
  return object.is_custom_resource() ? TeardownGroup::custom_resources : TeardownGroup::rest;
}

/// Objects with a lower rank are deleted first. Within a group that is Helm's order.
[[nodiscard]] inline int teardown_rank(const Object& object) {
  return static_cast<int>(teardown_group(object)) * (UINT8_MAX + 1) + object.traits.uninstall_rank;
}

}  // namespace hookfilter
