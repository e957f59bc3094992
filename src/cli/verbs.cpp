#include "cli/verbs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kInputs = "[OPTIONS] [CHART|FILE|DIR|-]...";

// In the order of the enumeration.
constexpr std::array kVerbs{
    VerbInfo{.verb = Verb::filter,
             .arguments = kInputs,
             .summary = "Order Kubernetes manifests so that their Helm hooks work without Helm",
             .examples =
                 "helm template app ./chart --include-crds | @ -e sync | kubectl apply "
                 "--server-side -f -\n"
                 "@ ./chart --release app -n app --target argocd -o app.yaml\n"
                 "@ --move 'Job/seed=post' --needs 'Job/seed=StatefulSet/db' rendered.yaml\n"
                 "@ --only pre-delete rendered.yaml",
             .common = "release values event target namespace output move strict verbose"},
    VerbInfo{.verb = Verb::plan,
             .name = "plan",
             .arguments = kInputs,
             .summary = "Show what will happen, in which order, and why",
             .examples = "@ plan ./chart --target argocd\n"
                         "@ plan --event delete --format json rendered.yaml",
             .common = "release values event target namespace format move verbose",
             .idle = "wave-annotation no-waves wait"},
    VerbInfo{.verb = Verb::lint,
             .name = "lint",
             .arguments = kInputs,
             .summary = "Report how a chart's hooks could hang, get lost or run at the wrong time",
             .examples = "@ lint ./chart\n"
                         "@ lint --target argocd --fail-on unrepaired rendered.yaml\n"
                         "@ lint --format sarif --chart-dir ./chart rendered.yaml",
             .common = "values event target format fail-on ignore",
             .idle = "wave-annotation no-waves wait verbose"},
    VerbInfo{.verb = Verb::split,
             .name = "split",
             .arguments = "-o DIR [OPTIONS] [CHART|FILE|DIR|-]...",
             .summary = "Write the output as files in a directory",
             .examples = "@ split ./chart --release app -n app -o deploy/app\n"
                         "@ split ./chart --release app -n app -o apps/app --layout flux",
             .common = "release values event target namespace output dry-run layout per-object"},
    VerbInfo{.verb = Verb::diff,
             .name = "diff",
             .arguments = kInputs,
             .summary = "Show what apply would change, and exit with 1 if anything",
             .examples = "@ diff --release app -n app --chart ./chart -f values.yaml",
             .common = "chart release values set namespace format context verbose",
             .idle = "wait wait-before-post"},
    VerbInfo{
        .verb = Verb::apply,
        .name = "apply",
        .arguments = kInputs,
        .summary = "Install or upgrade through kubectl, running each hook at its moment",
        .examples = "@ apply --release app -n app --chart ./chart -f values.yaml --wait\n"
                    "@ apply -n app -e upgrade --secrets keep rendered.yaml",
        .common =
            "chart release values set namespace dry-run context timeout wait create-namespace"},
    VerbInfo{.verb = Verb::remove,
             .name = "delete",
             .arguments = "[OPTIONS] [FILE|DIR|-]...",
             .summary = "Run the delete hooks and delete a release",
             .examples = "@ delete -n app --release app\n"
                         "helm template app ./chart -n app | @ delete -n app --yes",
             .common = "release namespace dry-run context timeout yes"},
    VerbInfo{.verb = Verb::test,
             .name = "test",
             .arguments = kInputs,
             .summary = "Run the test hooks",
             .examples = "@ test --release app -n app --chart ./chart",
             .common = "chart release values namespace context timeout"},
    VerbInfo{.verb = Verb::list,
             .name = "list",
             .arguments = "[OPTIONS]",
             .summary = "List the releases that `apply --release` has installed",
             .examples = "@ list -n app\n"
                         "@ list -A --format json",
             .common = "namespace format all-namespaces context",
             .idle = "verbose"},
    VerbInfo{.verb = Verb::render,
             .name = "template",
             .arguments = "NAME CHART [HELM FLAGS] [-- OPTIONS]",
             .summary = "Run `helm template` and filter its output",
             .examples = "@ template app ./chart --set replicas=2 -- --event upgrade\n"
                         "@ template app ./chart -- -o app.yaml",
             .common = "event target namespace output move strict verbose"},
    VerbInfo{.verb = Verb::rules,
             .name = "rules",
             .summary = "Describe each fault that is found, and its repair",
             .examples = "@ rules"},
    VerbInfo{.verb = Verb::completion,
             .name = "completion",
             .arguments = "bash|zsh|fish",
             .summary = "Print a shell's completion script",
             .examples = "source <(@ completion bash)"},
};

}  // namespace

bool VerbInfo::is_common(const Option& option) const {
  return holds(split(common, ' '), option.name);
}

bool VerbInfo::offers(const Option& option) const {
  return option.serves(verb) && !holds(split(idle, ' '), option.name);
}

std::span<const VerbInfo> all_verbs() { return kVerbs; }

const VerbInfo& info_of(Verb verb) { return kVerbs.at(static_cast<std::size_t>(verb)); }

std::optional<std::string> nearest_command(std::string_view word) {
  std::map<std::string, std::string> meanings{
      {"install", "apply"},   {"upgrade", "apply"},    {"rollback", "apply"},
      {"deploy", "apply"},    {"uninstall", "delete"}, {"remove", "delete"},
      {"render", "template"}, {"help", "--help"},      {"version", "--version"}};
  for (const VerbInfo& info : all_verbs().subspan(1)) {
    meanings.emplace(info.name, info.name);
  }
  const auto distance = [typed = lower(word)](const auto& meaning) {
    return meaning.first.starts_with(typed) ? 1 : edit_distance(typed, meaning.first);
  };
  const auto best = std::ranges::min_element(meanings, {}, distance);
  return distance(*best) <= 2 + word.size() / 8 ? std::optional(best->second) : std::nullopt;
}

const Option* option_named(std::string_view word) {
  for (const Option& option : all_options()) {
    const bool is_long = word.starts_with("--") && word.substr(2) == option.name;
    if (is_long || (word.size() == 2 && word[0] == '-' && word[1] == option.letter)) {
      return &option;
    }
  }
  return nullptr;
}

std::vector<std::string> long_flags(Verb verb) {
  std::vector<std::string> flags{"--help", "--version"};
  for (const Option& option : all_options()) {
    if (info_of(verb).offers(option)) {
      flags.push_back(fmt::format("--{}", option.name));
    }
  }
  return flags;
}

}  // namespace hookfilter
