#include "targets/table.hpp"

#include <algorithm>
#include <array>

#include "targets/apply/apply.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/cso/cso.hpp"
#include "targets/flux/flux.hpp"
#include "targets/helm/helm.hpp"
#include "targets/kapp/kapp.hpp"
#include "targets/plain/plain.hpp"

namespace hookfilter {

std::span<const TargetEntry> targets() {
  static const std::array table{plain::entry(), argocd::entry(), kapp::entry(), helm::entry(),
                                flux::entry(),  cso::entry(),    apply::entry()};
  return table;
}

const TargetEntry& target_named(std::string_view name) {
  return *std::ranges::find(targets(), name, &TargetEntry::name);
}

std::span<const Layout* const> layouts() {
  static constexpr std::array kLayouts{&kBundlesLayout, &flux::kLayout, &cso::kLayout,
                                       &helm::kLayout};
  return kLayouts;
}

Target any_target(const TargetOptions& options) {
  Target target{.defers = {Event::rollback, Event::remove, Event::test}, .polls_tasks = true};
  argocd::add_early_cleanup(options, target);
  return target;
}

bool is_appendix(const Object& object) {
  return kapp::is_config(object) || argocd::is_closing_hook(object);
}

}  // namespace hookfilter
