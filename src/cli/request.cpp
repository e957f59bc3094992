#include "cli/request.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "cli/chart_source.hpp"
#include "cli/config.hpp"
#include "cli/helm_arguments.hpp"
#include "cli/input.hpp"
#include "cli/last_output.hpp"
#include "infer/infer.hpp"
#include "output/report/messages.hpp"
#include "output/report/report.hpp"

namespace hookfilter {
namespace {

/// How many messages of at least that severity are left for the user.
std::size_t open_messages(const Plan& plan, Severity least) {
  Alike open;
  for (const Finding& finding : plan.findings) {
    if (finding.is_open() && finding.severity >= least) {
      open.push_back(&finding);
    }
  }
  return group_alike(open).size();
}

}  // namespace

Request read_request(const Invocation& invocation, Options options, Log& log) {
  const std::vector<std::string>& operands = invocation.line.operands;
  std::optional<Helm> helm;
  if (options.verb == Verb::render) {
    if (const std::string_view ns = namespace_in(operands); !ns.empty()) {
      options.ns = ns;
      options.is_namespace_given = true;
    }
    helm.emplace(operands, options, log);
    if (!options.event && holds(operands, "--is-upgrade")) {
      options.event = Event::upgrade;
    }
  } else if (!options.chart.reference.empty()) {
    helm.emplace(template_arguments(options.chart), options, log);
  }
  const auto event = options.only_event ? options.only_event : options.event;
  RenderView view{event == Event::upgrade, options.ns};
  Request request{invocation, log, std::move(options), std::move(helm), std::move(view)};
  if (!request.helm || !request.options.runs_on_cluster()) {
    request.read(request.keeps_generated() && may_hold_secrets(request.options));
  }
  return request;
}

bool Request::keeps_generated() const {
  const bool has_place =
      options.verb == Verb::apply || options.verb == Verb::diff || options.verb == Verb::split ||
      ((options.verb == Verb::filter || options.verb == Verb::render) && options.writes_file());
  return !options.keep_generated.empty() || (helm && has_place);
}

void Request::render_again(std::size_t count) {
  for (InputFile& file : helm->render(view, count)) {
    other_renders.push_back(read_manifests(std::move(file)).objects);
  }
}

void Request::read(bool twice) {
  std::string name;
  std::vector<InputFile> renders;
  if (helm) {
    renders = helm->render(view, twice ? 2 : 1);
  }
  const auto produce = [&](const TakePiece& take) {
    if (helm) {
      name = renders.front().name;
      cut(std::move(renders.front()), take);
    } else {
      name = read_inputs(invocation.line.operands, take);
    }
  };
  Manifests manifests = read_manifests(produce, options.threads);
  if (manifests.function) {
    is_function = true;
    options = invocation.options(read_function_config(*manifests.function));
    log.configure(options.verbosity, options.log_file);
  }
  std::erase_if(manifests.objects, is_appendix);
  if (manifests.objects.empty() && !options.allow_empty) {
    throw Error(
        fmt::format("{}: the input is empty; if `helm template` failed, a pruning tool would now "
                    "delete everything (--allow-empty accepts it)",
                    name));
  }
  options.threads = manifests.threads;
  objects = std::move(manifests.objects);
  warnings.clear();
  other_renders.clear();
  if (renders.size() > 1) {
    other_renders.push_back(read_manifests(std::move(renders.back())).objects);
  }
  options.secrets.keeps_generated = helm && keeps_generated();
  if (!keeps_generated() && !options.rotations.empty()) {
    throw Error(
        "--rotate needs a chart and -o, or --keep-generated; without, every generated value is "
        "new");
  }
}

const Inventory& Request::take_inventory(const Target& described) {
  inventory = hookfilter::take_inventory(keeps_generated() ? objects : std::exchange(objects, {}),
                                         {options.ns, options.target_options.wave_key,
                                          described.argo_hooks, options.kinds, &options.hints});
  infer(inventory);
  return inventory;
}

PlanOptions Request::planning(Event event, Target described) const {
  return {event,
          std::move(described),
          options.moves,
          options.disabled,
          options.no_sidecars,
          options.is_namespace_given ? options.ns : "",
          keeps_generated()};
}

Plan Request::plan(Event event, Target described) const {
  if (event == Event::sync && !target().syncs) {
    throw Error(fmt::format("--event: {} runs an install, an upgrade or a rollback, but no sync",
                            target().name));
  }
  return target().plan(inventory, planning(event, std::move(described)));
}

void Request::warn_of_refusal(Plan& plan) const {
  const auto refusal = target().refusal;
  if (const auto why = refusal == nullptr ? std::nullopt : refusal(plan, options.target_options)) {
    plan.warnings.push_back(*why);
  }
}

void Request::warn(const Plan& plan) const {
  for (const auto* list : {&warnings, &plan.warnings}) {
    for (const std::string& warning : *list) {
      log.warning(warning);
    }
  }
}

void Request::enforce_strict(const Plan& plan) const {
  const std::size_t open = options.strict ? open_messages(plan, Severity::warning) +
                                                warnings.size() + plan.warnings.size()
                                          : 0;
  if (open > 0) {
    throw Failure(
        fmt::format("--strict: {} unrepaired, so nothing was done", count_of(open, "warning")));
  }
}

void Request::review(const Plan& plan) const {
  if (log.is_verbose()) {
    for (const std::string& line : decisions(plan)) {
      log.detail(line);
    }
  }
  warn(plan);
  log.findings(plan.findings);
  const std::size_t errors = open_messages(plan, Severity::error);
  if (errors > 0) {
    throw Failure(fmt::format("found {} that {} your decision, so nothing was written",
                              count_of(errors, "problem"), errors == 1 ? "needs" : "need"));
  }
  enforce_strict(plan);
}

bool Request::write(std::span<const std::string_view> pieces, bool holds_secrets) const {
  if (options.writes_to_stdout()) {
    widen_if_pipe(STDOUT_FILENO);
    return write_all(STDOUT_FILENO, "to stdout", pieces);
  }
  return write_output(options.output, pieces, holds_secrets ? S_IRUSR | S_IWUSR : DEFFILEMODE);
}

Palette Request::palette() const {
  return options.writes_to_stdout() ? palette_for(STDOUT_FILENO) : Palette{};
}

void Request::write_report(std::string_view report) const {
  std::ignore = write({&report, 1}, false);
}

bool print(std::string_view text) { return write_all(STDOUT_FILENO, "to stdout", {&text, 1}); }

}  // namespace hookfilter
