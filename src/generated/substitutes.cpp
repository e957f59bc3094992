#include "generated/substitutes.hpp"

#include <algorithm>

#include "base/base64.hpp"
#include "base/text.hpp"
#include "generated/spans.hpp"

namespace hookfilter {
namespace {

/// Where `part` is in `text`. A very short one may be there by chance, so it has to be all of it.
std::size_t position_of(std::string_view part, std::string_view text) {
  constexpr std::size_t kShortestPart = 4;
  return part.size() >= kShortestPart || part == text ? find_whole(text, part) : std::string::npos;
}

}  // namespace

void Substitutes::renew(std::string_view text) {
  renewed_.insert({std::string(trim(text)), to_base64(text)});
}

void Substitutes::add(std::string_view text, std::string_view former) {
  if (!has_renewed_part(text)) {
    former_.try_emplace(std::string(trim(text)), trim(former));
    former_.try_emplace(to_base64(text), to_base64(former));
  }
}

bool Substitutes::has_renewed_part(std::string_view text) const {
  return std::ranges::any_of(renewed_, [&](const std::string& part) {
    return position_of(part, text) != std::string::npos;
  });
}

std::string Substitutes::applied_to(std::string text) const {
  for (const auto& [part, former] : former_) {
    if (const std::size_t at = position_of(part, text); at != std::string::npos) {
      text.replace(at, part.size(), former);
    }
  }
  return text;
}

}  // namespace hookfilter
