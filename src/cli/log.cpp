#include "cli/log.hpp"

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/file.hpp"
#include "base/text.hpp"
#include "manifest/redactor.hpp"
#include "output/report/messages.hpp"

namespace hookfilter {
namespace {

using Level = spdlog::level::level_enum;

std::string_view colour_of(std::string_view label) {
  return label == "error"      ? "1;31"
         : label == "warning"  ? "1;33"
         : label == "repaired" ? "32"
                               : "36";
}

bool is_terminal(int fd) { return ::isatty(fd) == 1 && environment("TERM") != "dumb"; }

}  // namespace

Palette palette_for(int fd) { return {is_terminal(fd) && environment("NO_COLOR").empty()}; }

struct Log::Loggers {
  spdlog::logger screen{"screen", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  spdlog::logger file{"file"};  ///< Without a sink until there is a log file.
  bool has_colour = false;
  Redactor hidden;
  std::unordered_set<std::string> warnings;

  void write(Level level, std::string_view label, std::string_view whole) {
    if (level == Level::warn && !warnings.emplace(whole).second) {
      return;
    }
    const std::string message = hidden.redacted(std::string(whole));
    std::vector<std::string> lines;
    for (const std::string_view line :
         !label.empty() ? split(message, '\n') : std::vector<std::string_view>{message}) {
      lines.push_back(printable(line));
    }
    const std::string text = join(lines, "\n  ");
    const std::string prefix = label.empty() ? "" : fmt::format("{}: ", label);
    const std::string shown = has_colour && !label.empty()
                                  ? fmt::format("\x1b[{}m{}:\x1b[0m ", colour_of(label), label)
                                  : prefix;
    screen.log(level, spdlog::string_view_t(shown + text));
    file.log(level, spdlog::string_view_t(prefix + text));
  }
};

Log::Log() : loggers_(std::make_unique<Loggers>()), is_terminal_(is_terminal(STDERR_FILENO)) {
  loggers_->has_colour = palette_for(STDERR_FILENO).is_on;
  loggers_->screen.set_pattern("hookfilter: %v");
  loggers_->file.flush_on(Level::debug);
}

Log::~Log() = default;

void Log::configure(Verbosity verbosity, const std::string& file) {
  constexpr std::array kLevels{Level::err, Level::info, Level::debug};
  const Level level = kLevels.at(static_cast<std::size_t>(verbosity));
  loggers_->screen.set_level(level);
  loggers_->file.set_level(std::min(level, Level::info));
  if (file.empty() || file == file_name_) {
    return;
  }
  try {
    loggers_->file.sinks() = {std::make_shared<spdlog::sinks::basic_file_sink_st>(file)};
    loggers_->file.set_pattern("hookfilter: %v");
    file_name_ = file;
  } catch (const spdlog::spdlog_ex&) {
    throw_errno("write", file);
  }
}

void Log::hide(std::string_view value) { loggers_->hidden.learn_text(value); }

std::string Log::without_hidden(std::string_view text) const {
  return loggers_->hidden.redacted(std::string(text));
}

void Log::relay(std::string_view text) const {
  const std::string shown = without_hidden(text);
  write_all(STDERR_FILENO, "to stderr", std::array{std::string_view(shown)});
}

bool Log::is_verbose() const { return loggers_->screen.should_log(Level::debug); }
bool Log::is_live() const { return is_terminal_ && loggers_->screen.should_log(Level::info); }

void Log::record(std::string_view message) {
  loggers_->file.log(Level::info, spdlog::string_view_t(without_hidden(message)));
}
void Log::detail(std::string_view message) { loggers_->write(Level::debug, "", message); }
void Log::info(std::string_view message) { loggers_->write(Level::info, "", message); }
void Log::announce(std::string_view message) { loggers_->write(Level::critical, "", message); }
void Log::warning(std::string_view message) { loggers_->write(Level::warn, "warning", message); }
void Log::error(std::string_view message) { loggers_->write(Level::err, "error", message); }

void Log::findings(std::span<const Finding> findings) {
  constexpr std::array kLevels{Level::debug, Level::warn, Level::err};
  const auto say = [&](const Alike& alike) {
    std::vector<std::string> lines = message_of(alike, is_verbose());
    std::ranges::transform(lines, lines.begin(), printable);
    loggers_->write(kLevels.at(static_cast<std::size_t>(alike.front()->severity)),
                    status_of(*alike.front()), join(lines, "\n"));
  };
  Alike open;
  Alike others;
  for (const Finding& finding : findings) {
    (finding.is_open() ? open : others).push_back(&finding);
  }
  if (is_verbose()) {
    std::ranges::for_each(group_alike(others), say);
  } else {
    for (const std::string& line : repair_lines(findings)) {
      loggers_->write(Level::warn, "repaired", printable(line));
    }
  }
  std::ranges::for_each(group_alike(open), say);
}

}  // namespace hookfilter
