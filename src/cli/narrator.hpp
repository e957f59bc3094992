#pragma once

#include <string>

#include "cli/log.hpp"
#include "run/progress.hpp"

namespace hookfilter {

/// Puts a run into words: on a terminal one live line for each wave, elsewhere a line for each act.
/// The steps of a dry run and the results of tests are the command's result, and go to stdout.
class Narrator final : public Progress {
 public:
  Narrator(Log& log, Clock& clock, bool dry_run) : log_(log), clock_(clock), dry_run_(dry_run) {}

  void wave(const Step& step) override;
  void stage(std::string_view title) override;
  void act(Act act, const Steps& steps) override;
  void waiting(const std::string& status) override;
  void hindered(const std::string& cause) override;
  void verdict(const Step& task, TestResult verdict) override;

  /// Ends the live line, if there is one, with `outcome`.
  void end_wave(std::string_view outcome);

  /// "wave -1 (pre-install): waiting for Job/x", or "" before the first wave.
  [[nodiscard]] std::string position() const;

 private:
  [[nodiscard]] bool is_live() const { return log_.is_live() && !dry_run_; }
  void draw(std::string_view status, std::string_view ending);

  Log& log_;
  Clock& clock_;
  bool dry_run_;
  std::string wave_;
  std::string act_;
  Clock::Duration wave_start_{};
  bool is_drawn_ = false;
};

}  // namespace hookfilter
