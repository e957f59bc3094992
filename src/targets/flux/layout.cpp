// For Flux: one directory for each wave, and a chain of Kustomizations that applies them in order.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "manifest/emit.hpp"
#include "output/files.hpp"
#include "targets/flux/fields.hpp"
#include "targets/flux/flux.hpp"
#include "targets/flux/handover.hpp"
#include "targets/flux/health.hpp"

namespace hookfilter::flux {
namespace {

using Steps = std::span<const Step>;

/// A task keeps the name of its post phase when it goes ahead of main.
std::string task_name(const Step& task) {
  return fmt::format("{}-{}", name_of(task.home == Phase::post ? task.home : task.phase),
                     task.item->stable_name());
}

/// A name that other hooks' coming and going leaves alone: a directory owns its objects, and the
/// old owner prunes one that moves.
std::string wave_name(Steps wave, std::span<const Step* const> by_id) {
  const Step& last = wave.back();
  const std::string_view phase = name_of(last.phase);
  if (!last.in_hook_phase()) {
    return std::string(phase);
  }
  if (last.is_task()) {
    return task_name(last);
  }
  if (last.is_postponed && !last.item->hook) {
    return last.object().is_admission_backend() ? "post-webhooks" : "post-main";
  }
  const auto needed = std::ranges::find_if(wave, [&](const Step& step) {
    return step.cause && by_id[step.cause->step]->wave > step.wave;
  });
  if (needed != wave.end()) {
    return fmt::format("{}-{}-needs", phase, needed->cause->item->object.given_name());
  }
  if (!last.item->hook || last.item->was_filtered()) {
    return fmt::format("{}-{}-{}", phase, lower(last.object().kind), last.name());
  }
  return fmt::format("{}-hooks-of-weight-{}", phase,
                     replace_all(std::to_string(last.weight), "-", "minus"));
}

bool lacks_namespace(const Step& step) {
  return step.item->is_namespaced && step.object().ns.empty();
}

class FluxBuilder {
 public:
  explicit FluxBuilder(const LayoutRequest& request)
      : request_(request),
        tree_{.plan = make_plan(request.inventory, request.planning)},
        by_id_(steps_by_id(std::as_const(tree_.plan))),
        handover_(request) {}

  Tree build() {
    std::vector<Output> all = outputs_for(request_.target, tree_.plan, request_.target_options);
    std::span<Output> outputs = all;
    for (const Steps wave : waves_of(tree_.plan.steps)) {
      add_wave(wave, outputs.first(wave.size()));
      outputs = outputs.subspan(wave.size());
    }
    if (request_.options.protects_moves) {
      if (std::vector<File> files = handover_.with_moves_protected(); !files.empty()) {
        tree_.files = std::move(files);
        return std::move(tree_);
      }
    }
    handover_.refuse_unsafe_moves();
    for (const std::string& directory : handover_.former_owners()) {
      add_kustomization(tree_.files, directory, {}, request_);
      add_link({}, directory);
    }
    std::vector<Text> texts;
    std::ranges::transform(links_, std::back_inserter(texts),
                           [](const NodePtr& link) { return Text{emit(*link)}; });
    const File chain{std::string(kFluxChainName), stream_text(texts)};
    // Without this, a Kustomization that scans the directory would apply all waves at once.
    tree_.files.insert(tree_.files.end(), {chain, kustomization_file("", {&chain, 1})});
    if (request_.default_namespace.empty() &&
        std::ranges::any_of(tree_.plan.steps, lacks_namespace)) {
      tree_.plan.warnings.emplace_back(
          "some objects name no namespace, and Flux has no default one; give it with -n");
    }
    if (auto lost = lost_flux_fields(handover_.old_links(), links_, request_.options.flux_fields)) {
      tree_.plan.warnings.push_back(*std::move(lost));
    }
    return std::move(tree_);
  }

 private:
  /// The name of the wave's directory. If that is taken, it is extended until it is not.
  std::string new_directory(Steps wave) {
    const std::string suffix = wave.back().object().kind + wave.back().object().ns;
    const std::string first = label_value(wave_name(wave, by_id_));
    std::string& directory = last_tried_.try_emplace({first, suffix}, first).first->second;
    while (!directories_.insert(directory).second) {
      directory = label_value(fmt::format("{}-{}", directory, suffix));
    }
    return directory;
  }

  void add_wave(Steps wave, std::span<Output> outputs) {
    const std::string directory = new_directory(wave);
    // `targetNamespace` would also rewrite the subjects of bindings, and the objects' own.
    const std::string& ns = request_.default_namespace;
    for (Output& output : outputs) {
      handover_.place(output, directory);
      if (!ns.empty() && lacks_namespace(*output.step)) {
        output.changes.push_back({{"metadata", "namespace"}, ns});
      }
    }
    add_kustomization(tree_.files, directory, outputs, request_);
    add_link(wave, directory);
  }

  void add_link(Steps wave, const std::string& directory) {
    using yaml::mapping;
    using yaml::word;
    const LayoutOptions& options = request_.options;
    // A timeout stops no task. It only ends one wait, so that Flux can see a new commit.
    yaml::Fields spec{{"interval", yaml::string("10m")},
                      {"retryInterval", yaml::string("1m")},
                      {"timeout", yaml::string("5m")},
                      {"sourceRef", mapping({{"kind", word(options.source_kind)},
                                             {"name", word(options.source_name)}})},
                      {"path", word(options.source_path + "/" + directory)},
                      {"prune", yaml::boolean(wave.empty() || wave.front().phase != Phase::setup)}};
    std::ranges::move(flux_health_fields(wave, request_.default_namespace),
                      std::back_inserter(spec));
    // Beside a volume claim or a StatefulSet, `force` would let Flux delete those too. There the
    // task's own annotation has to do.
    if (std::ranges::any_of(wave, &Step::is_task) &&
        std::ranges::none_of(wave, &Step::is_lasting)) {
      spec.emplace_back("force", yaml::boolean(true));
    }
    if (!previous_.empty()) {
      spec.emplace_back("dependsOn", yaml::sequence({mapping({{"name", word(previous_)}})}));
    }
    previous_ = kustomization_name(options, directory);
    NodePtr link = mapping({{"apiVersion", word("kustomize.toolkit.fluxcd.io/v1")},
                            {"kind", word("Kustomization")},
                            {"metadata", mapping({{"name", word(previous_)},
                                                  {"namespace", word(options.flux_namespace)}})},
                            {"spec", mapping(spec)}});
    for (const NodePtr& fields : options.flux_fields) {
      link = with_flux_fields(link, fields);
    }
    links_.push_back(std::move(link));
  }

  const LayoutRequest& request_;
  Tree tree_;
  std::vector<const Step*> by_id_;
  FluxHandover handover_;
  std::set<std::string> directories_;
  std::map<std::pair<std::string, std::string>, std::string> last_tried_;
  std::vector<NodePtr> links_;
  std::string previous_;
};

Tree build_flux(const LayoutRequest& request) { return FluxBuilder(request).build(); }

}  // namespace

const Layout kLayout{.name = "flux", .target = "flux", .build = build_flux};

}  // namespace hookfilter::flux
