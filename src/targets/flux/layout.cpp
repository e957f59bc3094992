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

/// A link costs up to 30 seconds, and each commit starts the chain again.
constexpr std::size_t kLongestShortChain = 5;

/// Whether Flux would apply these hooks in time if they were in the next wave. It sorts by kind.
bool can_join_next(Steps wave, Steps next) {
  return wave.front().phase == next.front().phase &&
         std::ranges::none_of(next, [](const Step& step) { return step.object().is_pod(); }) &&
         std::ranges::all_of(wave, [](const Step& step) {
           const Object& object = step.object();
           return step.in_hook_phase() && step.item->hook && !step.item->is_needed &&
                  !step.is_placed_by_user() && !object.may_hold_data() &&
                  (object.holds_values() || object.group() == kRbacGroup ||
                   object.is("", "ServiceAccount"));
         });
}

/// True once a Kustomization has applied the folder at `path`, whatever the commit.
std::string has_applied(std::string_view path) {
  return fmt::format(
      "dep.spec.path.endsWith('/{}') && has(dep.status.observedGeneration) && "
      "dep.status.observedGeneration == dep.metadata.generation && has(dep.status.conditions) && "
      "dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True' && "
      "c.observedGeneration == dep.metadata.generation)",
      path);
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
    const std::vector<Steps> waves = waves_of(tree_.plan.steps);
    std::size_t size = 0;
    for (std::size_t i = 0; i < waves.size(); ++i) {
      const std::string name = new_name(waves[i]);
      size += waves[i].size();
      // A Kustomization that exists keeps its name.
      if (waves.size() > kLongestShortChain && i + 1 < waves.size() && !handover_.has(name) &&
          can_join_next(waves[i], waves[i + 1])) {
        continue;
      }
      add_wave(name, {std::to_address(waves[i].end()) - size, size}, outputs.first(size));
      outputs = outputs.subspan(std::exchange(size, 0));
    }
    if (links_.size() > kLongestShortChain && !request_.options.is_repository_busy) {
      tree_.plan.warnings.push_back(fmt::format(
          "a chain of {} Kustomizations may never finish\n"
          "Each takes up to 30 seconds, and each commit to the source starts the chain again.\n"
          "With Flux 2.7 or later: --busy-repository",
          links_.size()));
    }
    if (request_.options.protects_moves) {
      if (std::vector<File> files = handover_.with_moves_protected(); !files.empty()) {
        tree_.files = std::move(files);
        return std::move(tree_);
      }
    }
    handover_.refuse_unsafe_moves();
    for (const std::string& name : handover_.former_owners()) {
      add_wave(name, {}, {});
    }
    add_wave(std::string(kLastWave), {}, {});
    std::vector<Text> texts;
    std::ranges::transform(links_, std::back_inserter(texts),
                           [](const NodePtr& link) { return Text{emit(*link)}; });
    const File chain{std::string(kFluxChainName), stream_text(texts)};
    // Without this, a Kustomization that scans the directory would apply all waves at once.
    tree_.files.insert(tree_.files.end(), {chain, kustomization_file("", {&chain, 1})});
    if (tree_.plan.given_namespace.empty() &&
        std::ranges::any_of(tree_.plan.steps, lacks_namespace)) {
      tree_.plan.warnings.emplace_back(
          "some objects name no namespace, and Flux has no default one\nGive it with -n.");
    }
    if (auto leftovers = handover_.leftovers()) {
      tree_.plan.warnings.push_back(*std::move(leftovers));
    }
    if (auto lost = lost_flux_fields(handover_.old_links(), links_, request_.options.flux_fields)) {
      tree_.plan.warnings.push_back(*std::move(lost));
    }
    return std::move(tree_);
  }

 private:
  /// A wave, and the folder that its Kustomization applies.
  struct Place {
    std::string name;
    std::string path;
  };

  /// The name of the wave. If that is taken, it is extended until it is not.
  std::string new_name(Steps wave) {
    const std::string suffix = wave.back().object().kind + wave.back().object().ns;
    const std::string first = label_value(wave_name(wave, by_id_));
    std::string& name = last_tried_.try_emplace({first, suffix}, first).first->second;
    while (!names_.insert(name).second) {
      name = label_value(fmt::format("{}-{}", name, suffix));
    }
    return name;
  }

  void add_wave(const std::string& name, Steps wave, std::span<Output> outputs) {
    for (Output& output : outputs) {
      handover_.place(output, name);
    }
    const bool is_gated = request_.options.is_repository_busy;
    const std::string folder = handover_.folder(name, previous_.name);
    const std::size_t first = tree_.files.size();
    std::vector<File> objects = object_files(folder, outputs, request_);
    tree_.files.push_back(kustomization_file(folder, objects));
    std::ranges::move(objects, std::back_inserter(tree_.files));
    const Place link{name, is_gated ? add_gate(name, folder, first) : folder};
    add_link(wave, link);
    previous_ = link;
  }

  /// Adds a folder that only points to `folder`, and whose name changes with the files from `first`
  /// on and with all earlier waves. A Kustomization then cannot apply a change before it has the
  /// new path, so the next one may ask about that path in place of the commit. No hash of a Secret
  /// is made public.
  std::string add_gate(const std::string& name, const std::string& folder, std::size_t first) {
    std::string content = previous_.path;
    for (const File& file : std::span(tree_.files).subspan(first)) {
      content += digest(file.holds_secrets ? file.path : file.content);
    }
    std::string gate = fmt::format("{}.{}", name, digest(content));
    const File pointer{fmt::format("{}/../{}", gate, folder)};
    tree_.files.push_back(kustomization_file(gate, {&pointer, 1}));
    return gate;
  }

  void add_link(Steps wave, const Place& own) {
    using yaml::mapping;
    using yaml::word;
    const LayoutOptions& options = request_.options;
    // A timeout stops no task. It only ends one wait, so that Flux can see a new commit.
    yaml::Fields spec{{"interval", yaml::string("10m")},
                      {"retryInterval", yaml::string("1m")},
                      {"timeout", yaml::string("5m")},
                      {"sourceRef", mapping({{"kind", word(options.source_kind)},
                                             {"name", word(options.source_name)}})},
                      {"path", word(options.source_path + "/" + own.path)},
                      {"prune", yaml::boolean(wave.empty() || wave.front().phase != Phase::setup)}};
    std::ranges::move(flux_health_fields(wave, request_.default_namespace),
                      std::back_inserter(spec));
    // Beside a volume claim or a StatefulSet, `force` would let Flux delete those too. There the
    // task's own annotation has to do.
    if (std::ranges::any_of(wave, &Step::is_task) &&
        std::ranges::none_of(wave, &Step::is_lasting)) {
      spec.emplace_back("force", yaml::boolean(true));
    }
    if (options.is_encrypted) {
      spec.emplace_back("decryption",
                        mapping({{"provider", word("sops")},
                                 {"secretRef", mapping({{"name", word("sops-age")}})}}));
    }
    if (!previous_.name.empty()) {
      yaml::Fields dependency{{"name", word(kustomization_name(options, previous_.name))}};
      if (options.is_repository_busy) {
        dependency.emplace_back("readyExpr", yaml::string(has_applied(previous_.path)));
      }
      spec.emplace_back("dependsOn", yaml::sequence({mapping(dependency)}));
    }
    NodePtr link =
        mapping({{"apiVersion", word("kustomize.toolkit.fluxcd.io/v1")},
                 {"kind", word("Kustomization")},
                 {"metadata", mapping({{"name", word(kustomization_name(options, own.name))},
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
  std::set<std::string> names_;
  std::map<std::pair<std::string, std::string>, std::string> last_tried_;
  std::vector<NodePtr> links_;
  Place previous_;
};

Tree build_flux(const LayoutRequest& request) { return FluxBuilder(request).build(); }

}  // namespace

const Layout kLayout{
    .name = "flux", .target = "flux", .can_be_encrypted = true, .build = build_flux};

}  // namespace hookfilter::flux
