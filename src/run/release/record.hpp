#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/process_id.hpp"
#include "run/ownership.hpp"
#include "run/release/contents.hpp"

namespace hookfilter {

constexpr std::string_view kRecordType = "hookfilter/release";

using Moment = std::chrono::sys_seconds;

enum class RunState : std::uint8_t { running, finished, failed, interrupted };

[[nodiscard]] std::string_view name_of(RunState state);

/// Either is empty if it is not known.
struct ChartId {
  std::string name;
  std::string version;
};

/// Where a release stands.
struct ReleaseStatus {
  bool is_installed = false;  ///< An install has finished, and no delete has begun on its objects.
  bool is_emptying = false;   ///< A delete is past its pre-delete hooks.
  std::size_t objects = 0;    ///< How many ordinary ones the latest render has.

  // The latest run. While it is running, it has the release to itself.
  Event event = Event::install;
  RunState state = RunState::running;
  ProcessId process;
  Moment updated;
  ChartId chart;
};

/// All that the cluster keeps about a release.
struct Record {
  Owner owner;
  std::string version;  ///< Of its Secret. Empty if there is none yet.
  ReleaseStatus release_status;
  Packed contents;
};

[[nodiscard]] std::string secret_name(std::string_view release);

/// "Secret/NAME in the namespace NS", for messages.
[[nodiscard]] std::string place_of(const Owner& owner);

/// The manifest of its Secret. Writing that fails unless the Secret is still at `record.version`.
[[nodiscard]] std::string as_secret(const Record& record);

/// Throws an Error if `secret` is no record, is damaged, or has a later format.
[[nodiscard]] Record record_in(const Node& secret);

}  // namespace hookfilter
