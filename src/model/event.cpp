#include "model/event.hpp"

#include <fmt/format.h>

#include <map>

namespace hookfilter {

std::string_view name_of(Event event) {
  constexpr std::array kNames{"install", "upgrade", "rollback", "sync", "delete", "test"};
  return kNames.at(static_cast<std::size_t>(event));
}

std::string_view name_of(Phase phase) {
  constexpr std::array kNames{"setup", "pre", "main", "post"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string name_of(Bundle bundle) {
  if (bundle.phase == Phase::setup || bundle.phase == Phase::main) {
    return std::string(name_of(bundle.phase));
  }
  if (bundle.event == Event::test) {
    return "test";
  }
  return fmt::format("{}-{}", name_of(bundle.phase), name_of(bundle.event));
}

const std::vector<Bundle>& hook_bundles() {
  static const std::vector<Bundle> bundles = [] {
    std::vector<Bundle> all;
    for (const Event event : kEvents) {
      if (event != Event::test) {
        all.push_back({event, Phase::pre});
      }
      all.push_back({event, Phase::post});
    }
    return all;
  }();
  return bundles;
}

std::optional<Bundle> parse_hook_bundle(std::string_view name) {
  static const auto by_name = [] {
    std::map<std::string, Bundle, std::less<>> all;
    for (const Bundle bundle : hook_bundles()) {
      all.emplace(name_of(bundle), bundle);
    }
    return all;
  }();
  const auto found = by_name.find(name);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace hookfilter
