// For tools that embed Helm 3, whose post-renderers never see hooks: the helm target as a chart.

#include "manifest/stream.hpp"
#include "output/files.hpp"
#include "output/stamp.hpp"
#include "output/static_chart.hpp"
#include "targets/helm/helm.hpp"

namespace hookfilter::helm {
namespace {

Tree build_chart(const LayoutRequest& request) {
  PlanOptions planning = request.planning;
  planning.target.renders_chart = false;  // Our chart is the same at each event.
  Tree tree{.plan = make_plan(request.inventory, planning)};
  std::vector<Output> templates;
  std::vector<Output> crds;
  for (Output& output : outputs_for(request.target, tree.plan, request.target_options)) {
    const Step& step = *output.step;
    const bool is_of_crds =
        step.object().is_crd() && is_in_crds_folder(step.object().location.source);
    if (is_of_crds && request.existing("templates/" + file_stem(step, request) + ".yaml")) {
      // The next upgrade would delete a CRD that has left templates/, unless the live one is kept.
      templates.push_back(Stamp(step).remove_helm_hooks().set(kResourcePolicyKey, "keep").done());
    } else if (is_of_crds) {
      crds.push_back(std::move(output));
    } else if (!step.item->hook && !step.moved && step.object().annotation(keys::kHelmHook)) {
      templates.push_back(Stamp(step).remove_helm_hooks().done());  // Helm drops `crd-install`.
    } else {
      templates.push_back(std::move(output));
    }
  }
  add_static_chart(tree.files, "", request.options.name, templates, crds, request);
  return tree;
}

}  // namespace

const Layout kLayout{
    .name = "chart", .target = "helm", .serves_every_event = true, .build = build_chart};

}  // namespace hookfilter::helm
