#include "cli/options.hpp"

#include <fmt/format.h>

#include <array>
#include <functional>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/output.hpp"
#include "base/text.hpp"
#include "cli/kind_row.hpp"
#include "cli/values.hpp"
#include "rules/rule.hpp"
#include "targets/flux/fields.hpp"

namespace hookfilter {
namespace {

using Names = std::vector<std::string>;
using Value = std::string_view;

constexpr Verbs kWriting =
    bit(Verb::filter) | bit(Verb::render) | bit(Verb::plan) | bit(Verb::split);
constexpr Verbs kOffline = kWriting | bit(Verb::lint);
constexpr Verbs kReports = bit(Verb::plan) | bit(Verb::lint);
constexpr Verbs kRunning = bit(Verb::apply) | bit(Verb::remove) | bit(Verb::test);
constexpr Verbs kDeploying = bit(Verb::apply) | bit(Verb::diff);
constexpr Verbs kKeeping = (kWriting & ~bit(Verb::plan)) | kDeploying;
constexpr Verbs kReading = kOffline | kRunning | kDeploying;
constexpr Verbs kRendering = kReading & ~(bit(Verb::render) | bit(Verb::remove));
constexpr Verbs kRecording = kDeploying | bit(Verb::remove);
constexpr Verbs kConnecting = kRunning | kDeploying | bit(Verb::list);
constexpr Verbs kWorking = kReading | kConnecting;

template <class Range, class Name>
Names names_of(const Range& range, Name name) {
  Names names;
  for (const auto& element : range) {
    names.emplace_back(std::invoke(name, element));
  }
  return names;
}

/// A prefix of kEvents.
Names event_choices(Verb verb) {
  const std::size_t count = (bit(verb) & kDeploying) != 0              ? 3
                            : verb == Verb::plan || verb == Verb::lint ? 6
                                                                       : 4;
  return names_of(std::span(kEvents).first(count), [](Event event) { return name_of(event); });
}

Names bundle_choices(Verb /*verb*/) {
  Names names = names_of(hook_bundles(), [](Bundle bundle) { return name_of(bundle); });
  names.insert(names.begin(), {"setup", "main"});
  return names;
}

/// Only the reports take every target. The others have a command of their own.
Names target_choices(Verb verb) {
  Names names;
  for (const TargetEntry& target : targets()) {
    if (target.command.empty() || (bit(verb) & kReports) != 0 ||
        (verb == Verb::split && target.command.starts_with("split"))) {
      names.emplace_back(target.name);
    }
  }
  return names;
}

Names layout_choices(Verb /*verb*/) { return names_of(layouts(), &Layout::name); }
Names rule_choices(Verb /*verb*/) { return names_of(rules(), &Rule::name); }
Names secret_choices(Verb /*verb*/) { return {"keep", "overwrite"}; }
Names fail_choices(Verb /*verb*/) { return {"error", "warning", "unrepaired"}; }
Names format_choices(Verb verb) {
  Names names{"text", "json"};
  if ((bit(verb) & kReports) != 0) {
    names.emplace_back(verb == Verb::lint ? "sarif" : "mermaid");
  }
  return names;
}

void set_event(Options& options, Value value) {
  const Names choices = event_choices(options.verb);
  if (!holds(choices, value) && (value == "delete" || value == "test")) {
    throw Error((bit(options.verb) & kDeploying) != 0
                    ? fmt::format("use the command `{}` instead", value)
                    : fmt::format("'{}' has no ordinary objects to write; use --only {}", value,
                                  value == "test" ? "test" : "pre-delete or --only post-delete"));
  }
  options.event = kEvents.at(values::choice(value, choices));
}

void set_target(Options& options, Value value) {
  const Names choices = target_choices(options.verb);
  if (!holds(choices, value) && holds(target_choices(Verb::plan), value)) {
    throw Error(
        fmt::format("'{}' takes no stream; use `{}` instead", value, target_named(value).command));
  }
  options.target = &target_named(choices[values::choice(value, choices)]);
}

void set_only(Options& options, Value value) {
  const std::size_t index = values::choice(value, bundle_choices(options.verb));
  const auto bundle = parse_hook_bundle(value);
  options.only = bundle ? bundle->phase : index == 0 ? Phase::setup : Phase::main;
  options.only_event = bundle ? std::optional(bundle->event) : std::nullopt;
}

void set_format(Options& options, Value value) {
  const std::array formats{Format::text, Format::json,
                           options.verb == Verb::lint ? Format::sarif : Format::mermaid};
  options.format = formats.at(values::choice(value, format_choices(options.verb)));
}

void disable(Options& options, Value value) {
  for (const std::string_view name : split(value, ',')) {
    options.disabled.emplace_back(
        rules()[values::choice(trim(name), rule_choices(options.verb))].name);
  }
}

void add_need(Options& options, Value text) {
  const auto [pattern, value] = parse_assignment(text, "REGEX=Kind/name");
  check_need(value);
  options.hints.needs.push_back({pattern, std::string(value)});
}

void add_role(Options& options, Value text) {
  const auto [pattern, value] = parse_assignment(text, "REGEX=task|support|durable|ordinary");
  options.hints.roles.push_back({pattern, std::string(name_of(parse_role(value)))});
}

void add_ignore(Options& options, Value text) {
  const auto [pattern, names] = parse_assignment(text, "REGEX=RULE");
  const Names known = rule_choices(options.verb);
  for (const Value name : split(names, ',')) {
    options.hints.ignores.push_back({pattern, known[values::choice(trim(name), known)]});
  }
}

void set_source(Options& options, Value value) {
  const Names kinds{"GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"};
  if (const std::size_t slash = value.find('/'); slash != Value::npos) {
    options.layout_options.source_kind = kinds[values::choice(value.substr(0, slash), kinds)];
    value.remove_prefix(slash + 1);
  }
  options.layout_options.source_name = values::nonempty(value);
}

void set_release(Options& options, Value value) {
  options.chart.release = values::release_name(value);
  if ((bit(options.verb) & kRecording) != 0) {
    options.release = options.chart.release;
  }
}

void add_helm_word(Options& options, Value flag, Value value) {
  options.chart.arguments.push_back(std::string(flag) + values::nonempty(value));
}

template <bool Options::* Flag>
void set_flag(Options& options, Value value) {
  options.*Flag = value == "true";
}

/// For a switch that picks one of several modes. Switching it off undoes only itself.
template <class Mode>
void switch_mode(Mode& field, Mode mode, Mode usual, Value value) {
  if (value == "true" || field == mode) {
    field = value == "true" ? mode : usual;
  }
}

template <WorkloadWait Mode>
void set_wait(Options& options, Value value) {
  switch_mode(options.target_options.wait, Mode, WorkloadWait::never, value);
}

template <Verbosity Mode>
void set_verbosity(Options& options, Value value) {
  switch_mode(options.verbosity, Mode, Verbosity::normal, value);
}

// clang-format off
constexpr std::array kOptions{
    Option{"chart", 0, "CHART", kRendering, Topic::input, "Have Helm render this chart. A path, repo/name or oci://...",
           [](Options& o, Value v) { o.chart.reference = values::nonempty(v); }},
    Option{"release", 0, "NAME", kRendering | kRecording, Topic::input,
           "The name of the release", set_release},
    Option{"values", 'f', "FILE", kRendering, Topic::input, "A file of values for the chart",
           [](Options& o, Value v) { add_helm_word(o, "--values=", v); }, nullptr, true},
    Option{"set", 0, "KEY=VALUE", kRendering, Topic::input, "A value for the chart. No message will show it",
           [](Options& o, Value v) { add_helm_word(o, "--set=", v); }, nullptr, true},
    Option{"chart-version", 0, "VERSION", kRendering, Topic::input, "The version of a chart in a repository (default: the latest)",
           [](Options& o, Value v) { o.chart.version = values::nonempty(v); }},
    Option{"helm-arg", 0, "FLAG", kRendering, Topic::input, "Any other flag of `helm template`, as in --helm-arg=--skip-tests",
           [](Options& o, Value v) { add_helm_word(o, "", v); }, nullptr, true},

    Option{"allow-empty", 0, "", kReading, Topic::input, "Accept input without objects", set_flag<&Options::allow_empty>},
    Option{"event", 'e', "EVENT", kOffline | kDeploying, Topic::output,
           "What you are doing, such as upgrade. The default is install, but sync for lint and for a target that syncs", set_event, event_choices},
    Option{"only", 0, "BUNDLE", kWriting & ~bit(Verb::split), Topic::output,
           "Take one bundle alone, such as pre-delete", set_only, bundle_choices},
    Option{"target", 't', "TARGET", kOffline, Topic::output, "What applies the output, such as argocd. The default, plain, suits any",
           set_target, target_choices},
    Option{"namespace", 'n', "NAME", kWorking, Topic::output,
           "The namespace for objects that name none",
           [](Options& o, Value v) { o.ns = values::dns_label(v); o.is_namespace_given = true; }},
    Option{"output", 'o', "PATH", kOffline, Topic::output, "Write to this file, or for split, directory",
           [](Options& o, Value v) { o.output = values::nonempty(v); }},
    Option{"format", 0, "FORMAT", kReports | bit(Verb::diff) | bit(Verb::list), Topic::output, "The form of the report, such as json. The default is text",
           set_format, format_choices},
    Option{"argocd-version", 0, "X.Y", kOffline, Topic::output, "The version of Argo CD (default: the latest)",
           [](Options& o, Value v) { o.target_options.argocd_version = values::version(v); }},
    Option{"run-once", 0, "", kOffline, Topic::output, "For Argo CD: run every install-only task just once",
           [](Options& o, Value v) { o.target_options.runs_tasks_once = v == "true"; }},
    Option{"wave-annotation", 0, "KEY", kOffline, Topic::output, "The annotation for the wave (default: hookfilter/wave)",
           [](Options& o, Value v) { o.target_options.wave_key = values::annotation_key(v); }},
    Option{"no-waves", 0, "", kOffline, Topic::output, "Write neither hookfilter/wave nor hookfilter/hook",
           [](Options& o, Value v) { o.target_options.waves = v != "true"; }},
    Option{"fail-on", 0, "LEVEL", bit(Verb::lint), Topic::output, "Which findings give exit code 1. The default is warning",
           [](Options& o, Value v) { o.fail_on = static_cast<FailOn>(values::choice(v, fail_choices(o.verb))); },
           fail_choices},
    Option{"chart-dir", 0, "DIR", bit(Verb::lint), Topic::output, "For sarif: where the chart is, so that findings point at its files",
           [](Options& o, Value v) { o.chart_dir = values::nonempty(v); }},

    Option{"dry-run", 0, "", bit(Verb::split) | kRunning, Topic::output, "Say what would be done, and change nothing",
           set_flag<&Options::dry_run>},

    Option{"all-namespaces", 'A', "", bit(Verb::list), Topic::output, "List the releases of all namespaces",
           set_flag<&Options::all_namespaces>},
    Option{"move", 0, "REGEX=WHERE", kReading, Topic::overruling,
           "Put objects in pre, main or post, or drop them",
           [](Options& o, Value v) { o.moves.push_back(parse_move(v)); }, nullptr, true},
    Option{"needs", 0, "REGEX=KIND/NAME", kReading, Topic::overruling,
           "Start objects only once another is ready", add_need, nullptr, true},
    Option{"role", 0, "REGEX=ROLE", kReading, Topic::overruling,
           "Treat objects as a task, support, durable or ordinary", add_role, nullptr, true},
    Option{"ignore", 0, "REGEX=RULE", kReading, Topic::overruling, "Turn a rule off for some objects", add_ignore, nullptr, true},
    Option{"disable", 0, "RULE", kReading, Topic::overruling, "Turn a rule off. `hookfilter rules` has their names", disable, rule_choices, true},
    Option{"kinds", 0, "ROW", kReading, Topic::overruling, "Describe a custom kind, as a YAML mapping",
           [](Options& o, Value v) { o.kinds.push_back(parse_kind_row(v)); }, nullptr, true, true},
    Option{"no-sidecars", 0, "", kReading, Topic::overruling, "Keep service mesh sidecars out of the Pods of tasks",
           set_flag<&Options::no_sidecars>},
    Option{"keep-generated", 0, "FILE", kKeeping, Topic::secrets,
           "In a pipe: keep the passwords that differ in this second render",
           [](Options& o, Value v) { o.keep_generated = values::nonempty(v); }},
    Option{"rotate", 0, "REGEX[/KEY]", kKeeping, Topic::secrets, "Renew generated values on purpose, as in Secret/db/password",
           [](Options& o, Value v) { o.rotations.push_back(parse_rotation(values::nonempty(v))); }, nullptr, true},
    Option{"sops", 0, "", kKeeping & ~kDeploying, Topic::secrets, "Have sops encrypt each file that holds a Secret",
           set_flag<&Options::sops>},
    Option{"secrets", 0, "CHOICE", kKeeping, Topic::secrets,
           "What to do if a stored value of a Secret would change. Secret/NAME/KEY=CHOICE decides for one key",
           [](Options& o, Value v) { o.secrets.add(v); }, secret_choices, true},
    Option{"layout", 0, "LAYOUT", bit(Verb::split), Topic::layout, "How to arrange the files, such as flux. The default is bundles",
           [](Options& o, Value v) { o.layout = layouts()[values::choice(v, layout_choices(o.verb))]; },
           layout_choices},
    Option{"per-object", 0, "", bit(Verb::split), Topic::layout, "Write a file for each object. It is for the layout bundles",
           [](Options& o, Value v) { o.layout_options.per_object = v == "true"; }},
    Option{"name", 0, "NAME", bit(Verb::split), Topic::layout, "For flux, cso and chart: the name of the release (default: release)",
           [](Options& o, Value v) { o.layout_options.name = values::dns_label(v); o.has_layout_name = true; }},
    Option{"source", 0, "KIND/NAME", bit(Verb::split), Topic::layout, "For flux: the source that holds the files (default: GitRepository/flux-system)",
           set_source},
    Option{"path", 0, "PATH", bit(Verb::split), Topic::layout,
           "For flux: where the directory is in the source (default: --output if relative, else .)",
           [](Options& o, Value v) { o.layout_options.source_path = values::nonempty(v); }},
    Option{"flux-namespace", 0, "NAME", bit(Verb::split), Topic::layout,
           "For flux: the namespace of the Kustomizations and the source (default: flux-system)",
           [](Options& o, Value v) { o.layout_options.flux_namespace = values::dns_label(v); }},
    Option{"kustomization", 0, "FIELDS", bit(Verb::split), Topic::layout,
           "For flux: merge this YAML mapping into every Kustomization",
           [](Options& o, Value v) { o.layout_options.flux_fields.push_back(parse_flux_fields(v)); }, nullptr, true, true},
    Option{"busy-repository", 0, "", bit(Verb::split), Topic::layout, "For Flux 2.7: let no unrelated commit restart the chain of waves",
           [](Options& o, Value v) { o.layout_options.is_repository_busy = v == "true"; }},
    Option{"protect-moves", 0, "", bit(Verb::split), Topic::layout,
           "For flux: only turn pruning off for objects that are about to move, or whose Kustomizations get new names",
           [](Options& o, Value v) { o.layout_options.protects_moves = v == "true"; }},
    Option{"slots", 0, "N", bit(Verb::split) | kReports, Topic::layout, "For cso: how many tasks fit before the ordinary objects, and how many after (default: 4)",
           [](Options& o, Value v) { o.target_options.slots = values::count(v, 0, 1000); }},
    Option{"context", 0, "NAME", kConnecting, Topic::cluster, "The kubeconfig context",
           [](Options& o, Value v) { o.connection.context = values::nonempty(v); }},
    Option{"kubeconfig", 0, "FILE", kConnecting, Topic::cluster, "The kubeconfig file",
           [](Options& o, Value v) { o.connection.kubeconfig = values::nonempty(v); }},
    Option{"timeout", 0, "TIME", kConnecting, Topic::cluster, "The limit for each wait (default: 5m)",
           [](Options& o, Value v) { o.timeout = values::duration(v); }},
    Option{"wait", 0, "", kDeploying | kReports, Topic::cluster, "Wait for the workloads, after the post hooks",
           set_wait<WorkloadWait::after_post>},
    Option{"wait-before-post", 0, "", kDeploying | kReports, Topic::cluster, "Wait for the workloads before the post hooks, as Helm does",
           set_wait<WorkloadWait::before_post>},
    Option{"create-namespace", 0, "", kDeploying, Topic::cluster, "Create the namespace if it does not exist",
           set_flag<&Options::create_namespace>},
    Option{"prune", 0, "", kDeploying, Topic::cluster, "With --release: delete what the render no longer has (default: true)",
           set_flag<&Options::prune>},
    Option{"precheck", 0, "", kDeploying, Topic::cluster, "With --release: check the objects in a dry run before the first hook runs (default: true)",
           set_flag<&Options::precheck>},
    Option{"trust-render", 0, "", kDeploying, Topic::cluster, "With --release: go on although the render looks partial, or is of another chart or release",
           set_flag<&Options::trust_render>},
    Option{"allow-crd-loss", 0, "", kDeploying, Topic::cluster, "Update a CRD although that drops a served version or a field",
           set_flag<&Options::allow_crd_loss>},
    Option{"force-conflicts", 0, "", kRunning | kDeploying, Topic::cluster, "Take over fields that another manager owns",
           set_flag<&Options::force_conflicts>},
    Option{"take-ownership", 0, "", kRunning | kDeploying, Topic::cluster, "Go on even if an object belongs to Helm, to another release or to someone else",
           set_flag<&Options::take_ownership>},
    Option{"yes", 'y', "", bit(Verb::remove), Topic::cluster, "Delete without asking", set_flag<&Options::yes>},

    Option{"strict", 0, "", kReading, Topic::general, "Exit with 1 at any warning. Nothing is then written",
           set_flag<&Options::strict>},
    Option{"config", 0, "FILE", kWorking, Topic::general, "Read options from a YAML file; flags win"},
    Option{"log-file", 0, "FILE", kWorking, Topic::general, "Append all messages to this file as well",
           [](Options& o, Value v) { o.log_file = values::nonempty(v); }},
    Option{"threads", 0, "N", kReading, Topic::general, "How many threads parse the input (default: one for each core)",
           [](Options& o, Value v) { o.threads = static_cast<unsigned>(values::count(v, 1, 256)); }},
    Option{"verbose", 'v', "", kWorking, Topic::general, "Give the reason for each decision",
           set_verbosity<Verbosity::verbose>},
    Option{"quiet", 'q', "", kWorking, Topic::general, "Print errors only",
           set_verbosity<Verbosity::quiet>},
};
// clang-format on

}  // namespace

bool Options::writes_file() const { return !writes_to_stdout() && !is_stream(output); }

bool Options::runs_on_cluster() const { return (bit(verb) & kConnecting) != 0; }

std::span<const Option> all_options() { return kOptions; }

Options resolve(Verb verb, const Settings& settings) {
  Options options{.verb = verb, .ns = environment("HELM_NAMESPACE")};
  options.hints.rule_names = rule_choices(verb);
  for (const auto& [option, value, origin] : settings) {
    try {
      if (option->set != nullptr && option->serves(verb)) {
        option->set(options, value);
      }
      // Whether the input has what it needs shows only later.
      for (auto* hints : {&options.hints.needs, &options.hints.roles}) {
        if (!hints->empty() && hints->back().origin.empty()) {
          hints->back().origin = origin;
        }
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", origin, error.what()));
    }
  }
  return options;
}

}  // namespace hookfilter
