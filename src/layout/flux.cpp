// For Flux: one directory for each wave, and a chain of Kustomizations that applies them in order.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "layout/files.hpp"
#include "manifest/emit.hpp"
#include "target/stamp.hpp"

namespace hookfilter {
namespace {

using Wave = std::span<const Step>;

constexpr std::string_view kPruneKey = "kustomize.toolkit.fluxcd.io/prune";

Consumer flux() {
  return {.waits_for_tasks = true, .reapplies = true, .replaces_tasks = true, .creates_once = true};
}

/// `text` as a label's value, which a Kustomization's name becomes; hashed if it has to change.
std::string label_value(const std::string& text) {
  constexpr std::size_t kLongest = 63;
  return slug(text, kLongest) == text ? text : slug(text, kLongest - 9) + "-" + digest(text);
}

/// A name that other hooks' coming and going leaves alone: a directory owns its objects, and the
/// old owner prunes one that moves.
std::string wave_name(Wave wave) {
  const Step& last = wave.back();
  const std::string_view phase = name_of(last.phase());
  if (!last.in_hook_phase()) {
    return std::string(phase);
  }
  if (last.is_task()) {
    return fmt::format("{}-{}", phase, last.object().given_name());
  }
  const auto ahead =
      std::ranges::find(wave, Place::Tier::ahead, [](const Step& s) { return s.place.tier; });
  if (ahead != wave.end()) {
    return fmt::format("{}-{}-needs", phase, ahead->place.anchor->object.given_name());
  }
  if (!last.item->hook || last.item->is_settled()) {
    return fmt::format("{}-{}-{}", phase, lower(last.object().kind), last.name());
  }
  return fmt::format("{}-hooks-of-weight-{}", phase,
                     replace_all(std::to_string(last.place.weight), "-", "minus"));
}

bool lacks_namespace(const Step& step) {
  return step.item->is_namespaced && step.object().ns.empty();
}

class Builder {
 public:
  explicit Builder(const LayoutRequest& request) : request_(request) {
    PlanOptions planning = request.planning;
    planning.consumer = flux();
    tree_.plan = make_plan(request.inventory, planning);
  }

  Tree build() {
    for (const Wave wave : waves_of(tree_.plan.steps)) {
      add_wave(wave);
    }
    const File chain{"flux-kustomizations.yaml", stream_text(kustomizations_)};
    // Without this, a Kustomization that scans the directory would apply all waves at once.
    tree_.files.insert(tree_.files.end(), {chain, kustomization_file("", {&chain, 1})});
    if (request_.default_namespace.empty() &&
        std::ranges::any_of(tree_.plan.steps, lacks_namespace)) {
      tree_.plan.warnings.emplace_back(
          "some objects name no namespace, and Flux has no default one; give it with -n");
    }
    return std::move(tree_);
  }

 private:
  void add_wave(Wave wave) {
    std::string directory = label_value(wave_name(wave));
    while (!directories_.insert(directory).second) {
      directory = label_value(
          fmt::format("{}-{}{}", directory, wave.back().object().kind, wave.back().object().ns));
    }

    // `targetNamespace` overrides the objects' own, so it is for a wave where none would change.
    const std::string& ns = request_.default_namespace;
    const bool needs_namespace = !ns.empty() && std::ranges::any_of(wave, lacks_namespace);
    const bool can_target = std::ranges::all_of(
        wave, [&](const Step& step) { return step.object().ns.empty() || step.object().ns == ns; });
    std::vector<Output> outputs;
    for (const Step& step : wave) {
      refuse_to_strand(step);
      outputs.push_back(annotated(step));
      if (needs_namespace && !can_target && lacks_namespace(step)) {
        outputs.back().changes.push_back({{"metadata", "namespace"}, ns});
      }
    }
    add_kustomization(tree_.files, directory, outputs, request_.threads);
    add_link(wave, directory, needs_namespace && can_target);
  }

  /// Flux reconciles main before any post wave, so it would prune an object that has moved there
  /// before the new owner can protect it.
  void refuse_to_strand(const Step& step) const {
    if (step.phase() != Phase::post || !step.object().holds_data()) {
      return;
    }
    const auto before = request_.existing(fmt::format("main/{}.yaml", file_stem(step)));
    if (before && !contains(*before, kPruneKey)) {
      throw Failure(fmt::format(
          "{}: {} would move from main to a later Kustomization, and main would prune it first, so "
          "nothing was written; let Flux apply it with --move {} once, which protects it, and move "
          "it to post after that",
          step.object().location.str(), step.label(), shell_word(step.object().label() + "=pre")));
    }
  }

  [[nodiscard]] Output annotated(const Step& step) const {
    Stamp stamp(step);
    stamp.flatten(request_.annotations);
    const bool may_change_owner = !step.item->hook && step.phase() != Phase::main;
    if (step.durable || may_change_owner || step.object().is_setup() || step.object().is_kept()) {
      stamp.set_default(kPruneKey, "disabled");
    }
    if (step.create_once) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent");
    }
    if (step.is_task()) {
      stamp.set_default("kustomize.toolkit.fluxcd.io/force", "enabled");
    }
    return stamp.done();
  }

  void add_link(Wave wave, const std::string& directory, bool targets_namespace) {
    using yaml::mapping;
    using yaml::word;
    const LayoutOptions& options = request_.options;
    yaml::Fields spec{{"interval", yaml::string("10m")},
                      {"sourceRef", mapping({{"kind", word(options.source_kind)},
                                             {"name", word(options.source_name)}})},
                      {"path", word(options.source_path + "/" + directory)},
                      {"prune", yaml::boolean(wave.front().phase() != Phase::setup)},
                      {"wait", yaml::boolean(true)}};
    // Beside a volume claim or a StatefulSet, `force` would let Flux delete those too. There the
    // task's own annotation has to do.
    if (std::ranges::any_of(wave, &Step::is_task) &&
        std::ranges::none_of(wave, &Step::is_lasting)) {
      spec.emplace_back("force", yaml::boolean(true));
    }
    if (targets_namespace) {
      spec.emplace_back("targetNamespace", word(request_.default_namespace));
    }
    if (!previous_.empty()) {
      spec.emplace_back("dependsOn", yaml::sequence({mapping({{"name", word(previous_)}})}));
    }
    previous_ = label_value(options.name + "-" + directory);
    kustomizations_.push_back(
        {emit(*mapping({{"apiVersion", word("kustomize.toolkit.fluxcd.io/v1")},
                        {"kind", word("Kustomization")},
                        {"metadata", mapping({{"name", word(previous_)},
                                              {"namespace", word(options.flux_namespace)}})},
                        {"spec", mapping(spec)}}))});
  }

  const LayoutRequest& request_;
  Tree tree_;
  std::set<std::string> directories_;
  std::vector<Text> kustomizations_;
  std::string previous_;
};

Tree build(const LayoutRequest& request) { return Builder(request).build(); }

}  // namespace

const Layout kFluxLayout{
    .name = "flux", .target = &kPlainTarget, .default_event = Event::sync, .build = build};

}  // namespace hookfilter
