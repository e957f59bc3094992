#include "rules/naming/fingerprints.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "manifest/content.hpp"
#include "manifest/parse.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kNoSidecars = "no sidecars";

/// A Secret counts only by its name, lest a public hash help to guess a password. So does an object
/// whose name is new at each render. Vendored files do not count, and to count them now would
/// rename tasks.
std::vector<std::string> release_digests(const Inventory& inventory) {
  std::vector<std::vector<std::string>> parts(inventory.scopes.size());
  for (const Item& item : inventory.items) {
    if (item.is_installed_or_upgraded() && !item.object.location.is_vendored) {
      const bool is_opaque = item.object.is_secret() || item.volatile_suffix_length > 0;
      parts[item.scope].push_back(
          digest(is_opaque ? std::string(item.stable_name()) : content_of(item.object)));
    }
  }
  std::vector<std::string> digests;
  for (std::vector<std::string>& release : parts) {
    std::ranges::sort(release);
    digests.push_back(digest(join(release, "")));
  }
  return digests;
}

}  // namespace

bool Fingerprints::loses_sidecars(const Step& step) const {
  return plan_.no_sidecars && step.is_task() && !holds(step.item->ignored, "mesh-sidecar");
}

std::string Fingerprints::of(const Step& step, std::vector<std::string> parts, Changes changes) {
  if (loses_sidecars(step)) {
    parts.emplace_back(kNoSidecars);  // That changes its Pod template.
  }
  for (const Use& use : step.item->uses) {
    const Step* used = index_.serving(step.phase, use.identity);
    if (used != nullptr && used->object().is_config_map()) {
      const auto [known, is_new] = config_maps_.try_emplace(used->item);
      if (is_new) {
        known->second = digest(content_of(used->object()));
      }
      parts.push_back(known->second);
    }
  }
  std::ranges::sort(parts);
  return content_of(step.object(), std::move(changes)) + join(parts, "");
}

std::string Fingerprints::with_release(const Step& step, Changes changes) {
  if (releases_.empty()) {
    releases_ = release_digests(*plan_.inventory);
  }
  return fmt::format("{}{}{}", content_of(step.object(), std::move(changes)),
                     releases_[step.item->scope], loses_sidecars(step) ? kNoSidecars : "");
}

std::string hashed_name(std::string_view base, std::string_view content, std::size_t limit) {
  const std::string hash = digest(content);
  base = base.substr(0, limit - hash.size() - 1);
  base = base.substr(0, base.find_last_not_of("-.") + 1);
  return base.empty() ? hash : fmt::format("{}-{}", base, hash);
}

std::size_t longest_name(const Object& object) {
  constexpr std::size_t kLongestLabel = 63;
  if (!object.is_job() || !contains(object.text, "Indexed")) {
    return kLongestLabel;
  }
  const NodePtr root = parse(object.text).root;
  const Node& spec = (*root)["spec"];
  const int last_index = std::max(parse_integer<int>(spec["completions"].text).value_or(1), 1) - 1;
  return spec["completionMode"].text == "Indexed"
             ? kLongestLabel - fmt::formatted_size("-{}", last_index)
             : kLongestLabel;
}

}  // namespace hookfilter
