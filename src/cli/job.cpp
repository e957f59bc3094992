#include "cli/job.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <thread>
#include <tuple>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "cli/config.hpp"
#include "cli/input.hpp"
#include "report/report.hpp"

namespace hookfilter {
namespace {

std::vector<InputFile> inputs_for(const Invocation& invocation, Options& options) {
  if (invocation.verb != Verb::render) {
    return read_inputs(invocation.operands);
  }
  if (!options.event && holds(invocation.operands, "--is-upgrade")) {
    options.event = Event::upgrade;
  }
  const auto event = options.only_event ? options.only_event : options.event;
  std::vector<InputFile> inputs;
  inputs.push_back(render_chart(invocation.operands, event == Event::upgrade, options.ns));
  return inputs;
}

unsigned threads_for(const Options& options, std::span<const InputFile> inputs) {
  constexpr std::size_t kBytesWorthAThread = std::size_t{64} << 10U;
  std::size_t bytes = 0;
  for (const InputFile& input : inputs) {
    bytes += input.bytes.size();
  }
  const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 16U);
  return options.threads != 0
             ? options.threads
             : static_cast<unsigned>(std::min(cores, 1 + bytes / kBytesWorthAThread));
}

}  // namespace

Job start_job(const Invocation& invocation, Log& log) {
  Job job{invocation, log, invocation.options()};
  std::vector<InputFile> inputs = inputs_for(invocation, job.options);
  const std::string name =
      inputs.size() == 1 ? inputs.front().name : join(invocation.operands, ", ");
  const unsigned threads = threads_for(job.options, inputs);
  Manifests manifests = read_manifests(std::move(inputs), threads);
  if (manifests.function) {
    job.is_function = true;
    job.options = invocation.options(read_function_config(*manifests.function));
    log.configure(job.options.verbosity, job.options.log_file);
  }
  if (manifests.objects.empty() && !job.options.allow_empty) {
    throw Error(
        fmt::format("{}: the input is empty; if `helm template` failed, a pruning tool would now "
                    "delete everything (--allow-empty accepts it)",
                    name));
  }
  job.options.threads = threads;
  job.objects = std::move(manifests.objects);
  job.warnings = std::move(manifests.warnings);
  return job;
}

const Inventory& Job::take_inventory(const Consumer& consumer) {
  inventory = hookfilter::take_inventory(
      std::move(objects), {options.ns, options.annotations.wave_key, consumer.argo_hooks});
  return inventory;
}

PlanOptions Job::planning(Event event, Consumer consumer) const {
  return {event, std::move(consumer), options.moves, options.disabled};
}

void Job::warn(const Plan& plan) const {
  for (const auto* list : {&warnings, &plan.warnings}) {
    for (const std::string& warning : *list) {
      log.warning(warning);
    }
  }
}

void Job::enforce_strict(const Plan& plan) const {
  const auto open =
      static_cast<std::size_t>(std::ranges::count_if(plan.findings, &Finding::is_open)) +
      warnings.size() + plan.warnings.size();
  if (options.strict && open > 0) {
    throw Failure(
        fmt::format("--strict: {} unrepaired, so nothing was done", count_of(open, "warning")));
  }
}

void Job::review(const Plan& plan) const {
  if (log.is_verbose()) {
    for (const std::string& line : decisions(plan)) {
      log.detail(line);
    }
  }
  warn(plan);
  for (const Finding& finding : plan.findings) {
    log.finding(finding);
  }
  const auto errors = std::ranges::count(plan.findings, Severity::error, &Finding::severity);
  if (errors > 0) {
    throw Failure(fmt::format("nothing was written: {} must be settled first",
                              count_of(static_cast<std::size_t>(errors), "error")));
  }
  enforce_strict(plan);
}

bool Job::write(std::span<const std::string_view> pieces, bool holds_secrets) const {
  if (options.output.empty() || options.output == "-") {
    return write_all(STDOUT_FILENO, "to stdout", pieces);
  }
  replace_file(options.output, pieces, holds_secrets ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  return true;
}

void Job::write_report(std::string_view report) const { std::ignore = write({&report, 1}, false); }

bool print(std::string_view text) { return write_all(STDOUT_FILENO, "to stdout", {&text, 1}); }

}  // namespace hookfilter
