// The commands that turn one plan into one text: the filter and plan.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "base/error.hpp"
#include "base/file.hpp"
#include "cli/commands.hpp"
#include "cli/generated.hpp"
#include "cli/last_output.hpp"
#include "cli/sops.hpp"
#include "output/report/report.hpp"
#include "output/report/resource_list.hpp"

namespace hookfilter::commands {
namespace {

/// The plan for the chosen target, event and bundle.
Plan chosen_plan(Request& request) {
  const Options& options = request.options;
  Target described = request.target().describe(options.target_options);
  request.take_inventory(described);
  Event event = options.only_event.value_or(options.event.value_or(request.target().default_event));
  if (options.only) {
    // A bundle has its support, even if an earlier one has it too.
    described.delivery = std::max(described.delivery, Delivery::by_phase);
    described.defers.clear();
  } else if (described.picks_hooks() && deploys(event)) {
    event = Event::install;  // Helm picks the hooks of each event itself, from one output.
  }
  Plan plan = request.plan(event, std::move(described));
  if (options.only) {
    narrow_to(plan, *options.only);
  }
  return plan;
}

bool is_for_helm(const Plan& plan) {
  return plan.target.picks_hooks() || environment("HELM_PLUGIN_NAME") == "hookfilter-render";
}

/// The file of `--output`, if it exists.
std::vector<InputFile> previous_output(const Options& options) {
  if (std::error_code missing;
      !options.writes_file() || !std::filesystem::exists(options.output, missing)) {
    return {};
  }
  return {{options.output,
           read_file(options.output, std::numeric_limits<std::size_t>::max()).value_or("")}};
}

}  // namespace

int filter(Request& request) {
  const Options& options = request.options;
  if (!options.writes_file() && (request.keeps_generated() || options.sops)) {
    throw Error(fmt::format("{} takes the previous values from the output, so it needs -o FILE",
                            options.sops ? "--sops" : "--keep-generated"));
  }
  if (options.secrets.has(SecretPolicy::keep) && !options.writes_file()) {
    request.log.warning("--secrets keeps nothing here, because only -o FILE has previous values");
  }
  Plan plan = chosen_plan(request);
  Sops sops(request.inventory);
  std::vector<InputFile> previous = previous_output(options);
  if (options.sops && !previous.empty()) {
    previous.front().bytes = sops.open(previous.front());
  }
  if (request.keeps_generated() && keep_from_files(request, plan, previous)) {
    plan = chosen_plan(request);
  }
  if (guard_last_output(request, plan, Coverage::planned, previous)) {
    plan = chosen_plan(request);
  }
  const std::vector<Output> outputs =
      outputs_for(request.target(), plan, request.options.target_options);
  request.review(plan);

  std::vector<Text> documents = render(outputs, request.options.threads);
  if (std::string appendix = request.target().appendix_for(plan); !appendix.empty()) {
    documents.push_back({.head = std::move(appendix)});
  }
  std::vector<std::string_view> pieces = stream_pieces(documents);
  std::string answer;
  if (request.is_function) {
    answer = as_resource_list(documents, plan);
    pieces = {answer};
  } else if (options.sops) {
    answer = sops.seal({options.output, stream_text(documents)}, false);
    pieces = {answer};
  } else if (documents.empty() && is_for_helm(plan)) {
    pieces = {"# no objects\n"};  // Helm 4 takes a post-renderer without output for a broken one.
  }
  if (request.write(pieces, holds_secrets(outputs))) {
    request.log.info(summary(plan));
  }
  return 0;
}

int plan(Request& request) {
  Plan plan = chosen_plan(request);
  request.warn_of_refusal(plan);
  if (request.options.strict) {
    request.review(plan);
  } else {
    request.warn(plan);
  }
  const Format format = request.options.format;
  const bool verbose = request.log.is_verbose();
  const std::string report = format == Format::json ? plan_as_json(plan, verbose)
                             : format == Format::mermaid
                                 ? plan_as_mermaid(plan, verbose)
                                 : plan_as_text(plan, verbose, request.palette());
  request.write_report(report);
  return 0;
}

}  // namespace hookfilter::commands
