// The commands that turn manifests into one text: the filter, plan and lint.

#include <algorithm>

#include "base/file.hpp"
#include "cli/commands.hpp"
#include "report/report.hpp"
#include "report/resource_list.hpp"

namespace hookfilter::commands {
namespace {

/// The plan for the job's target, event and bundle.
Plan plan_for(const Job& job, const Inventory& inventory, Consumer consumer) {
  const Options& options = job.options;
  Event event = options.only_event.value_or(options.event.value_or(job.target().default_event));
  if (options.only) {
    consumer.refuses_twins = false;  // A bundle has its support, even if an earlier one has too.
    consumer.defers.clear();
  } else if (consumer.runs_helm_hooks && deploys(event)) {
    event = Event::install;  // Helm picks the hooks of each event itself, from one output.
  }
  Plan plan = make_plan(inventory, job.planning(event, std::move(consumer)));
  if (options.only) {
    narrow_to(plan, *options.only);
  }
  return plan;
}

bool is_for_helm(const Consumer& consumer) {
  return consumer.runs_helm_hooks || environment("HELM_PLUGIN_NAME") == "hookfilter-render";
}

}  // namespace

int filter(Job& job) {
  const Consumer consumer = job.target().consumer(job.options.annotations);
  const Inventory& inventory = job.take_inventory(consumer);
  const Plan plan = plan_for(job, inventory, consumer);
  job.review(plan);

  const std::vector<Output> outputs = job.target().express(plan, job.options.annotations);
  std::vector<Text> documents = render(outputs, job.options.threads);
  std::vector<std::string_view> pieces = stream_pieces(documents);
  std::string answer;
  if (job.is_function) {
    answer = as_resource_list(documents, plan);
    pieces = {answer};
  } else if (documents.empty() && is_for_helm(consumer)) {
    pieces = {"# no objects\n"};  // Helm 4 takes a post-renderer without output for a broken one.
  }
  if (job.write(pieces, holds_secrets(outputs))) {
    job.log.info(summary(plan));
  }
  return 0;
}

int plan(Job& job) {
  const Consumer consumer = job.target().consumer(job.options.annotations);
  const Inventory& inventory = job.take_inventory(consumer);
  const Plan plan = plan_for(job, inventory, consumer);
  if (job.options.strict) {
    job.review(plan);
  } else {
    job.warn(plan);
  }
  const Format format = job.options.format;
  const bool verbose = job.log.is_verbose();
  const std::string report = format == Format::json      ? plan_as_json(plan)
                             : format == Format::mermaid ? plan_as_mermaid(plan, verbose)
                                                         : plan_as_text(plan, verbose);
  job.write_report(report);
  return 0;
}

int lint(Job& job) {
  const Options& options = job.options;
  // Without a target, assume the least convenient of all consumers.
  Consumer consumer = options.target == nullptr ? Consumer{.waits_for_tasks = true}
                                                : options.target->consumer(options.annotations);
  if (options.event) {
    consumer.defers.clear();
  } else if (options.target == nullptr) {
    consumer.defers = {Event::rollback, Event::remove, Event::test};
  }
  const Event event =
      options.event.value_or(consumer.runs_helm_hooks ? Event::install : Event::sync);
  const Inventory& inventory = job.take_inventory(consumer);
  Plan plan = make_plan(inventory, job.planning(event, consumer));
  job.warn(plan);

  std::ranges::stable_sort(plan.findings, {}, &Finding::item);
  const std::string report = options.format == Format::json    ? findings_as_json(plan.findings)
                             : options.format == Format::sarif ? findings_as_sarif(plan.findings)
                                                               : findings_as_text(plan.findings);
  job.write_report(report);
  job.enforce_strict(plan);
  const auto is_note = [](const Finding& finding) { return finding.severity == Severity::note; };
  return std::ranges::all_of(plan.findings, is_note) ? 0 : 1;
}

}  // namespace hookfilter::commands
