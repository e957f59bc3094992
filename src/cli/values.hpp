#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "output/target_entry.hpp"

/// Parsers of option values. Each throws an Error that says what it expected.
namespace hookfilter::values {

/// The index of `text` in `choices`.
[[nodiscard]] std::size_t choice(std::string_view text, std::span<const std::string> choices);

[[nodiscard]] std::size_t count(std::string_view text, std::size_t least, std::size_t most);

/// `90s`, `5m`, `1h30m`, `500ms`, or a number of seconds.
[[nodiscard]] std::chrono::milliseconds duration(std::string_view text);

/// `X.Y` or `X.Y.Z`, perhaps after a `v`, or `latest`.
[[nodiscard]] Version version(std::string_view text);

/// What Kubernetes allows as the name of a namespace.
[[nodiscard]] std::string dns_label(std::string_view text);

/// What Helm allows as the name of a release, and up to 63 characters.
[[nodiscard]] std::string release_name(std::string_view text);

[[nodiscard]] std::string annotation_key(std::string_view text);

/// Any text but the empty one, which is usually a shell variable that was not set.
[[nodiscard]] std::string nonempty(std::string_view text);

}  // namespace hookfilter::values
