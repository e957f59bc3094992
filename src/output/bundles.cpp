// The chosen event's bundles, numbered, and every other bundle where no directory scan finds it.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "output/files.hpp"
#include "output/stamp.hpp"

namespace hookfilter {
namespace {

/// kustomize knows this name too, and `kubectl apply -R -f` skips a file without an extension.
constexpr std::string_view kKustomization = "Kustomization";

/// Lists the files of `--per-object` for `kubectl apply -k`, which takes each object only once. As
/// under `kubectl apply -R -f`, the last file of an object counts.
class TopKustomization {
 public:
  void add(std::span<const Output> outputs, std::span<const File> files) {
    for (std::size_t i = 0; i < files.size(); ++i) {
      const Step& step = *outputs[i].step;
      const auto [known, is_new] =
          positions_.try_emplace({step.item->identity, step.name()}, listed_.size());
      (is_new ? listed_.emplace_back() : listed_[known->second]).path = files[i].path;
    }
  }

  void add(const File& appendix) { listed_.push_back({appendix.path}); }

  /// kustomize refuses a directory with two kustomizations, so the user's own stays the only one.
  void write_to(Tree& tree, const LayoutRequest& request) const {
    const std::vector<std::string> ours = written_paths(request, "");
    const auto is_users = [&](const std::string& name) {
      return !holds(ours, name) && request.existing(name);
    };
    const std::array<std::string, 3> names{"kustomization.yaml", "kustomization.yml",
                                           std::string(kKustomization)};
    if (!listed_.empty() && std::ranges::none_of(names, is_users)) {
      tree.files.push_back(kustomization_file("", listed_, kKustomization));
    }
  }

 private:
  std::vector<File> listed_;
  std::map<std::pair<Identity, std::string>, std::size_t> positions_;
};

void add_numbered(Tree& tree, const LayoutRequest& request) {
  std::map<Phase, std::vector<Output>> phases;
  for (Output& output : outputs_for(request.target, tree.plan, request.target_options)) {
    if (output.step->event == tree.plan.event) {
      phases[output.step->phase].push_back(std::move(output));
    }
  }
  TopKustomization top;
  for (const auto& [phase, outputs] : phases) {
    const std::string stem =
        fmt::format("{}0-{}", static_cast<int>(phase), name_of(Bundle{tree.plan.event, phase}));
    if (request.options.per_object) {
      std::vector<File> objects = object_files(stem, outputs, request);
      top.add(outputs, objects);
      tree.files.push_back(kustomization_file(stem, objects, kKustomization));
      std::ranges::move(objects, std::back_inserter(tree.files));
    } else {
      tree.files.push_back(stream_file(stem + ".yaml", outputs, request.threads));
    }
  }
  if (const Text appendix{.head = request.target.appendix_for(tree.plan)}; !appendix.head.empty()) {
    tree.files.push_back({"90-config.yaml", stream_text({&appendix, 1})});
    top.add(tree.files.back());
  }
  if (request.options.per_object) {
    top.write_to(tree, request);
  }
}

void add_hooks(Tree& tree, const Plan& whole, const LayoutRequest& request) {
  std::map<Bundle, std::vector<Output>> bundles;
  for (const Step& step : whole.deferred) {
    bundles[step.bundle()].push_back(Stamp(step).flatten(request.target_options).done());
  }
  for (const auto& [bundle, outputs] : bundles) {
    tree.files.push_back(
        stream_file(fmt::format("hooks/{}.hook", name_of(bundle)), outputs, request.threads));
  }

  // What no event takes, such as a hook with a misspelt event, is kept as it came.
  File rest{.path = "hooks/unused.hook"};
  std::vector<Text> texts;
  for (const Omission& omission : whole.omitted) {
    if (!omission.by_user()) {
      texts.push_back(edit(omission.item->object, {}));
      rest.holds_secrets |= omission.item->object.is_secret();
    }
  }
  if (!texts.empty()) {
    rest.content = stream_text(texts);
    tree.files.push_back(std::move(rest));
  }
}

Tree build_bundles(const LayoutRequest& request) {
  // Someone applies these files one by one, so each bundle has to be complete on its own.
  PlanOptions by_hand = request.planning;
  by_hand.target = {
      .delivery = Delivery::by_phase,
      .defers = {Event::install, Event::upgrade, Event::rollback, Event::remove, Event::test}};
  const Plan whole = make_plan(request.inventory, by_hand);

  Tree tree{.plan =
                request.target.is_generic ? whole : make_plan(request.inventory, request.planning)};
  add_numbered(tree, request);
  add_hooks(tree, whole, request);
  return tree;
}

}  // namespace

const Layout kBundlesLayout{
    .name = "bundles", .has_every_hook = true, .can_be_encrypted = true, .build = build_bundles};

}  // namespace hookfilter
