#include "targets/cso/config.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/error.hpp"
#include "manifest/change.hpp"
#include "manifest/emit.hpp"
#include "manifest/read.hpp"

namespace hookfilter {
namespace {

NodePtr merged_stage(const Node& old, const std::vector<NodePtr>& ours, const std::string& name) {
  const RE2 our_step(RE2::QuoteMeta(name) +
                     R"(-(setup|main|(pre|post)-(install|upgrade)-\d+-(objects|task)))");
  const auto is_ours = [&](const NodePtr& step) {
    return RE2::FullMatch((*step)["name"].text, our_step);
  };
  const auto position = std::ranges::find_if(old.items, is_ours) - old.items.begin();
  std::vector<NodePtr> steps = old.items;
  std::erase_if(steps, is_ours);
  steps.insert(steps.begin() + position, ours.begin(), ours.end());
  return yaml::sequence(std::move(steps));
}

NodePtr merged(NodePtr root, const Location& location, const std::string& name,
               const CsoStages& ours) {
  const auto require = [&](const Node& node, bool has_shape, std::string_view what) {
    if (!has_shape && !node.is_null()) {
      throw Error(fmt::format("{}:{}: {}", location.file, location.line + node.begin.line, what));
    }
  };
  require(*root, root->is_mapping(), "expected a mapping");
  for (const auto& [key, value] :
       {std::pair{"apiVersion", "clusteraddonconfig.x-k8s.io/v1alpha1"},
        {"clusterAddonVersion", "clusteraddons.clusterstack.x-k8s.io/v1alpha1"}}) {
    root = root->find(key) == nullptr ? with_child(*root, key, yaml::word(value)) : root;
  }
  auto stages = std::make_shared<const Node>((*root)["addonStages"]);
  require(*stages, stages->is_mapping(), "`addonStages` must be a mapping");
  for (const auto& [stage, steps] : {std::pair{"AfterControlPlaneInitialized", &ours.install},
                                     {"BeforeClusterUpgrade", &ours.upgrade}}) {
    const Node& old = (*stages)[stage];
    require(old, old.is_sequence(), "a stage must be a list of steps");
    stages = with_child(*stages, stage, merged_stage(old, *steps, name));
  }
  return with_child(*root, "addonStages", stages);
}

}  // namespace

File cso_config(const std::optional<std::string>& existing, const std::string& name,
                const CsoStages& stages) {
  const auto [old, location] = read_document({std::string(kCsoConfigName), existing.value_or("")});
  const NodePtr config = merged(old, location, name, stages);
  const NodePtr ours_alone = merged(std::make_shared<const Node>(), location, name, stages);
  return {.path = std::string(kCsoConfigName),
          .content = emit(*config),
          .is_shared = !same_values(*config, *ours_alone),
          .is_merged = true};
}

}  // namespace hookfilter
