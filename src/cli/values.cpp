#include "cli/values.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace hookfilter::values {
namespace {

void require(bool holds, std::string_view text, std::string_view what) {
  if (!holds) {
    throw Error(fmt::format("'{}' is not {}", text, what));
  }
}

}  // namespace

std::size_t choice(std::string_view text, std::span<const std::string> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    throw Error(fmt::format("'{}' is not one of {}; did you mean '{}'?", text, join(choices, ", "),
                            nearest(text, choices)));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::size_t count(std::string_view text, std::size_t least, std::size_t most) {
  const std::size_t number = parse_integer<std::size_t>(text).value_or(most + 1);
  require(number >= least && number <= most, text,
          fmt::format("a number from {} to {}", least, most));
  return number;
}

std::chrono::milliseconds duration(std::string_view text) {
  const RE2 part(R"((\d{1,6}(?:\.\d+)?)(ms|s|m|h|$))");
  re2::StringPiece rest(text);
  std::chrono::duration<double, std::milli> total{};
  double amount = 0;
  std::string unit;
  while (RE2::Consume(&rest, part, &amount, &unit)) {
    const int milliseconds = unit == "ms"  ? 1
                             : unit == "m" ? 60'000
                             : unit == "h" ? 3'600'000
                                           : 1000;
    total += amount * std::chrono::milliseconds(milliseconds);
  }
  require(rest.empty() && total.count() >= 1, text, "a duration such as 90s, 5m or 1h30m");
  return std::chrono::duration_cast<std::chrono::milliseconds>(total);
}

Version version(std::string_view text) {
  Version parsed;
  std::string patch;
  require(text == "latest" || RE2::FullMatch(text, R"(v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?)",
                                             &parsed.major, &parsed.minor, &patch),
          text, "a version such as 2.14");
  parsed.patch = parse_integer<int>(patch).value_or(Version::kLatest);
  return parsed;
}

std::string dns_label(std::string_view text) {
  require(RE2::FullMatch(text, "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?"), text,
          "a name of at most 63 lower-case letters, digits and inner dashes");
  return std::string(text);
}

std::string release_name(std::string_view text) {
  constexpr std::size_t kLongest = 63;
  require(text.size() <= kLongest && RE2::FullMatch(text, R"([a-z0-9]+((-+|\.)[a-z0-9]+)*)"), text,
          "a name of at most 63 lower-case letters, digits, and inner dashes or dots");
  return std::string(text);
}

std::string annotation_key(std::string_view text) {
  require(RE2::FullMatch(
              text, R"(([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)"),
          text, "an annotation key");
  require(!text.starts_with(keys::kHelmHook) && text != keys::kHook, text,
          "free: it says what a hook is");
  return std::string(text);
}

std::string nonempty(std::string_view text) {
  if (text.empty()) {
    throw Error("the value is empty");
  }
  return std::string(text);
}

}  // namespace hookfilter::values
