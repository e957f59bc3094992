#include "cluster/api_error.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kImmutable = "field is immutable";

// The first that a message holds decides. A webhook may quote any of the later ones.
constexpr auto kPhrases = std::to_array<std::pair<std::string_view, ApiError>>({
    {"failed calling webhook", ApiError::no_webhook},
    {"denied the request", ApiError::denied},
    {"denied request", ApiError::denied},
    {"Apply failed with", ApiError::conflict},
    {"no matches for kind", ApiError::unknown_kind},
    {"(NotFound): namespaces", ApiError::no_namespace},
    {"cannot patch resource", ApiError::unpermitted},
    {"cannot create resource", ApiError::unpermitted},
    {"failed to create typed patch object", ApiError::malformed},
    {"failed to convert new object", ApiError::malformed},
    {kImmutable, ApiError::immutable},
    {" is invalid", ApiError::invalid},
});

/// kubectl lists several causes with a star each.
bool is_only_immutable(std::string_view message) {
  return std::ranges::all_of(split(message, '\n'), [](std::string_view line) {
    return !line.starts_with("* ") || contains(line, kImmutable);
  });
}

std::vector<std::string> all_matches(std::string_view text, const RE2& expression) {
  std::vector<std::string> found;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string match; RE2::FindAndConsume(&rest, expression, &match);) {
    if (!holds(found, match)) {
      found.push_back(match);
    }
  }
  return found;
}

}  // namespace

ApiError error_in(std::string_view message) {
  for (const auto& [phrase, refusal] : kPhrases) {
    if (contains(message, phrase)) {
      return refusal == ApiError::immutable && !is_only_immutable(message) ? ApiError::invalid
                                                                           : refusal;
    }
  }
  return ApiError::other;
}

void add_remedy(ApiError refusal, Remedy& remedy) {
  if (refusal == ApiError::conflict && !holds(remedy.flags, "--force-conflicts")) {
    remedy.flags.emplace_back("--force-conflicts");
  }
  remedy.needs_new_input |= refusal == ApiError::malformed || refusal == ApiError::immutable ||
                            refusal == ApiError::invalid;
}

std::string in_brief(std::string_view label, std::string_view message) {
  if (error_in(message) == ApiError::conflict) {
    static const RE2 manager(R"re(conflicts? with "([^"]*)")re");
    static const RE2 field(R"((?m)(?:^- |: )(\.\S.*)$)");
    return fmt::format("{} has a conflict with {} over {}", label,
                       join(all_matches(message, manager), " and "),
                       some_of(all_matches(message, field), 4));
  }
  static const RE2 whole_value(R"((Invalid value: ).{200,}(: field is immutable))");
  std::string text(trim(message));
  RE2::GlobalReplace(&text, whole_value, R"(\1...\2)");
  return fmt::format("{} is refused: {}", label, text);
}

}  // namespace hookfilter
