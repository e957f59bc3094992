#include "cli/narrator.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/request.hpp"

namespace hookfilter {
namespace {

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void show(std::string_view text) { write_all(STDERR_FILENO, "to stderr", {&text, 1}); }

constexpr std::string_view kClearLine = "\r\x1b[K";

}  // namespace

void Narrator::wave(const Step& step) {
  stage(fmt::format("wave {} ({})", step.wave, name_of(step.bundle())));
}

void Narrator::stage(std::string_view title) {
  end_wave("done");
  wave_ = title;
  act_.clear();
  wave_start_ = clock_.now();
}

void Narrator::act(Act act, const Steps& steps) {
  constexpr std::array kVerbs{
      "apply",     "delete", "keep the existing", "wait for", "wait for the end of",
      "take over", "adopt"};
  const std::string_view verb = kVerbs.at(static_cast<std::size_t>(act));
  const std::vector<std::string> labels = labels_of(steps);
  act_ = fmt::format("{} {}", verb, some_of(labels, log_.is_verbose() ? labels.size() : 4));
  if (dry_run_) {
    for (const std::string& label : labels) {
      print(printable(fmt::format("{}: {} {}", wave_, verb, label)) + "\n");
    }
  } else if (is_live()) {
    draw(act_, "");
    log_.record(printable(position()));
  } else {
    log_.info(position());
  }
}

void Narrator::waiting(const std::string& status) {
  if (is_live()) {
    draw(status, "");
  }
}

void Narrator::hindered(const std::string& cause) {
  if (is_drawn_) {
    show(kClearLine);
  }
  log_.info(fmt::format("{}: {}", wave_, cause));
}

void Narrator::verdict(const Step& task, TestResult verdict) {
  constexpr std::array kWords{"PASS", "FAIL", "SKIP"};
  if (task.event != Event::test || dry_run_) {
    return;
  }
  if (is_drawn_) {
    show(kClearLine);
  }
  print(fmt::format("{} {}\n", kWords.at(static_cast<std::size_t>(verdict)),
                    printable(task.label())));
}

void Narrator::end_wave(std::string_view outcome) {
  if (is_drawn_) {
    draw(outcome, "\n");
    is_drawn_ = false;
  }
}

std::string Narrator::position() const {
  return act_.empty() ? wave_ : fmt::format("{}: {}", wave_, act_);
}

void Narrator::draw(std::string_view status, std::string_view ending) {
  const std::chrono::duration<double> elapsed = clock_.now() - wave_start_;
  // A line that wrapped could not be drawn over.
  const std::string line = printable(
      fmt::format("{:<24} {:>6.1f}s  {}", wave_, elapsed.count(), log_.without_hidden(status)));
  show(fmt::format("{}{:.{}}{}", kClearLine, line, terminal_width() - 1, ending));
  is_drawn_ = true;
}

}  // namespace hookfilter
