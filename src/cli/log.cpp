#include "cli/log.hpp"

#include <fmt/format.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "report/report.hpp"

namespace hookfilter {
namespace {

std::shared_ptr<spdlog::logger> logger_for(spdlog::sink_ptr sink) {
  auto logger = std::make_shared<spdlog::logger>("hookfilter", std::move(sink));
  logger->set_pattern("%v");
  logger->flush_on(spdlog::level::info);
  return logger;
}

std::string_view colour_of(std::string_view label) {
  return label == "error"      ? "1;31"
         : label == "warning"  ? "1;33"
         : label == "repaired" ? "32"
                               : "36";
}

}  // namespace

Log::Log()
    : screen_(logger_for(std::make_shared<spdlog::sinks::stderr_sink_st>())),
      is_terminal_(::isatty(STDERR_FILENO) == 1 && environment("TERM") != "dumb"),
      has_colour_(is_terminal_ && environment("NO_COLOR").empty()) {}

void Log::configure(Verbosity verbosity, const std::string& file) {
  verbosity_ = verbosity;
  if (file.empty() || file == file_name_) {
    return;
  }
  try {
    file_ = logger_for(std::make_shared<spdlog::sinks::basic_file_sink_st>(file));
    file_name_ = file;
  } catch (const spdlog::spdlog_ex&) {
    throw_errno("write", file);
  }
}

void Log::write(Verbosity needed, std::string_view label, std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string_view line :
       label == "error" ? split(message, '\n') : std::vector{message}) {
    lines.push_back(printable(line));
  }
  const std::string text = join(lines, "\n  ");
  const std::string prefix = label.empty() ? "" : fmt::format("{}: ", label);
  if (verbosity_ >= needed) {
    const bool is_coloured = has_colour_ && !label.empty();
    const std::string shown =
        is_coloured ? fmt::format("\x1b[{}m{}:\x1b[0m ", colour_of(label), label) : prefix;
    screen_->log(spdlog::level::info, spdlog::string_view_t("hookfilter: " + shown + text));
  }
  if (needed != Verbosity::verbose || is_verbose()) {
    record(prefix + text);
  }
}

void Log::record(std::string_view message) {
  if (file_) {
    file_->log(spdlog::level::info, spdlog::string_view_t(fmt::format("hookfilter: {}", message)));
  }
}

void Log::detail(std::string_view message) { write(Verbosity::verbose, "", message); }
void Log::info(std::string_view message) { write(Verbosity::normal, "", message); }
void Log::announce(std::string_view message) { write(Verbosity::quiet, "", message); }
void Log::warning(std::string_view message) { write(Verbosity::normal, "warning", message); }
void Log::error(std::string_view message) { write(Verbosity::quiet, "error", message); }

void Log::finding(const Finding& finding) {
  const Verbosity needed = finding.severity == Severity::error  ? Verbosity::quiet
                           : finding.severity == Severity::note ? Verbosity::verbose
                                                                : Verbosity::normal;
  if (needed == Verbosity::verbose && !is_verbose()) {
    return;
  }
  const std::string place = finding.is_open() ? finding.item->object.location.str() + ": " : "";
  write(needed, status_of(finding),
        printable(fmt::format("{}{} [{}]", place, sentence(finding), finding.rule)));
}

}  // namespace hookfilter
