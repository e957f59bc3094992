#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "run/manifest.hpp"

namespace hookfilter {

enum class Act : std::uint8_t { apply, remove, keep, await_ready, await_absence, take_over, adopt };

enum class TestResult : std::uint8_t { passed, failed, skipped };

/// Hears what a run does. Wording it is the listener's business.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  /// The wave of `step` starts, and the previous one is over.
  virtual void wave(const Step& step) = 0;
  /// The same for a part of the run that has no wave, such as pruning.
  virtual void stage(std::string_view title) = 0;
  virtual void act(Act act, const Steps& steps) = 0;
  /// Called again and again during a wait.
  virtual void waiting(const std::string& status) = 0;
  /// A wait has found out why it is taking so long. Called once for each cause.
  virtual void hindered(const std::string& cause) = 0;
  virtual void verdict(const Step& task, TestResult verdict) = 0;
};

/// The time of a run, so that tests can bring their own.
class Clock {
 public:
  using Duration = std::chrono::milliseconds;

  Clock() = default;
  Clock(const Clock&) = delete;
  Clock& operator=(const Clock&) = delete;
  virtual ~Clock() = default;

  /// The time since some fixed moment.
  virtual Duration now() = 0;
  virtual void sleep(Duration time) = 0;
};

}  // namespace hookfilter
