#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hookfilter {

/// What the user is doing. `remove` is spelled `delete` outside the code.
enum class Event : std::uint8_t { install, upgrade, rollback, sync, remove, test };

enum class Phase : std::uint8_t { setup, pre, main, post };

inline constexpr std::array kEvents{Event::install, Event::upgrade, Event::rollback,
                                    Event::sync,    Event::remove,  Event::test};

/// Whether the event puts the release in place, as opposed to deleting or testing it.
[[nodiscard]] constexpr bool deploys(Event event) {
  return event != Event::remove && event != Event::test;
}

/// One phase of one event. The only phase of `test` is `post`.
struct Bundle {
  Event event = Event::install;
  Phase phase = Phase::main;

  auto operator<=>(const Bundle&) const = default;
};

[[nodiscard]] std::string_view name_of(Event event);
[[nodiscard]] std::string_view name_of(Phase phase);
/// `setup`, `pre-install`, `main`, `test`...
[[nodiscard]] std::string name_of(Bundle bundle);

/// The bundles that hold hooks: each event's pre and post phase, and `test`.
[[nodiscard]] const std::vector<Bundle>& hook_bundles();

/// The one of hook_bundles() that has this name.
[[nodiscard]] std::optional<Bundle> parse_hook_bundle(std::string_view name);

}  // namespace hookfilter
