#include "cli/verbs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"

namespace hookfilter {
namespace {

constexpr std::string_view kInputs = "[OPTIONS] [FILE|DIR|-]...";

// In the order of the enumeration.
constexpr std::array kVerbs{
    VerbInfo{Verb::filter, "", kInputs,
             "Order rendered Kubernetes manifests so that their Helm hooks work without Helm",
             "helm template app ./chart --include-crds | @ | kubectl apply --server-side -f -\n"
             "helm template app ./chart --is-upgrade | @ --event upgrade -o app.yaml\n"
             "helm template app ./chart | @ --target argocd\n"
             "@ --only pre-delete rendered.yaml"},
    VerbInfo{Verb::plan, "plan", kInputs, "Show what will happen, in which order, and why",
             "helm template app ./chart | @ plan --event sync\n"
             "@ plan --event delete --format json rendered.yaml"},
    VerbInfo{Verb::lint, "lint", kInputs,
             "Report how a chart's hooks could hang, get lost or run at the wrong time",
             "@ lint ./chart\n"
             "@ lint --target argocd --fail-on unrepaired rendered.yaml\n"
             "@ lint --format sarif --chart-dir ./chart rendered.yaml"},
    VerbInfo{
        Verb::split, "split", "-o DIR [OPTIONS] [FILE|DIR|-]...",
        "Write the output as files in a directory",
        "helm template app ./chart | @ split -o deploy/app\n"
        "helm template app ./chart -n app | @ split -o deploy/app --layout flux --name app -n app"},
    VerbInfo{Verb::diff, "diff", kInputs,
             "Show what apply would change, and exit with 1 if anything",
             "@ diff --release app -n app --chart ./chart -f values.yaml"},
    VerbInfo{
        Verb::apply, "apply", kInputs,
        "Install or upgrade through kubectl, running each hook at its moment",
        "@ apply --release app -n app --chart ./chart -f values.yaml --wait\n"
        "helm template app ./chart -n app --is-upgrade | @ apply -n app -e upgrade --secrets keep"},
    VerbInfo{Verb::remove, "delete", kInputs, "Run the delete hooks and delete a release",
             "@ delete -n app --release app\n"
             "helm template app ./chart -n app | @ delete -n app --yes"},
    VerbInfo{Verb::test, "test", kInputs, "Run the test hooks",
             "@ test --release app -n app --chart ./chart"},
    VerbInfo{Verb::list, "list", "[OPTIONS]",
             "List the releases that `apply --release` has installed",
             "@ list -n app\n"
             "@ list -A --format json"},
    VerbInfo{Verb::render, "template", "NAME CHART [HELM FLAGS] [-- OPTIONS]",
             "Run `helm template` and filter its output",
             "@ template app ./chart --set replicas=2 -- --event upgrade\n"
             "@ template app ./chart -- -o app.yaml"},
    VerbInfo{Verb::rules, "rules", "", "Describe each fault that is found, and its repair",
             "@ rules"},
    VerbInfo{Verb::completion, "completion", "bash|zsh|fish", "Print a shell's completion script",
             "source <(@ completion bash)"},
};

}  // namespace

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
    if (option.serves(verb)) {
      flags.push_back(fmt::format("--{}", option.name));
    }
  }
  return flags;
}

}  // namespace hookfilter
