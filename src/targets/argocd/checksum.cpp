// Argo CD compares only ordinary objects with the cluster, so one of them has to show the hooks.

#include <fmt/format.h>

#include <map>

#include "base/text.hpp"
#include "rules/naming/gist.hpp"
#include "targets/argocd/argocd.hpp"
#include "targets/argocd/sync.hpp"

namespace hookfilter::argocd {
namespace {

struct Release {
  std::vector<const Step*> hooks;
  const Step* carrier = nullptr;
  bool was_filtered = false;
};

/// Ranks an object as the carrier of the checksum; the least wins. A good carrier has no controller
/// that a change would wake, and belongs to this release alone.
auto unfitness(const Step& step) {
  const Object& object = step.object();
  const int sort = object.is_setup() || step.is_kept() || object.runs_to_completion() ? 3
                   : object.is_secret() || object.is_custom_resource()                ? 2
                   : object.is_active() || !step.item->is_namespaced                  ? 1
                                                                                      : 0;
  return std::tuple(sort, step.item->kind_rank, std::string_view(object.name),
                    std::string_view(object.ns));
}

std::string checksum_of(std::span<const Step* const> hooks) {
  std::set<std::string_view> names;
  for (const Step* hook : hooks) {
    names.insert(hook->object().name);
  }
  std::vector<std::string> parts;
  std::ranges::transform(hooks, std::back_inserter(parts),
                         [&](const Step* hook) { return digest(gist_of(hook->object(), names)); });
  std::ranges::sort(parts);
  return digest(join(parts, ""));
}

}  // namespace

void unsynced_hook(const Plan& plan, Outcome& outcome) {
  if (!deploys(plan.event)) {
    return;
  }
  std::map<ChartScope::Key, Release> releases;
  for (const Step& step : plan.steps) {
    Release& release = releases[plan.inventory->scope_of(*step.item).chart_key()];
    release.was_filtered |= step.item->was_filtered();
    if (is_hook(step)) {
      if (outcome.applies_to(*step.item) && is_synced(step)) {
        release.hooks.push_back(&step);
      }
    } else if (!holds(step.item->ignored, "unsynced-hook") &&
               (release.carrier == nullptr || unfitness(step) < unfitness(*release.carrier))) {
      release.carrier = &step;
    }
  }
  for (const auto& [name, release] : releases) {
    if (release.hooks.empty() || release.was_filtered) {
      continue;
    }
    const Item& first = *release.hooks.front()->item;
    if (release.carrier == nullptr) {
      outcome.report(first,
                     {.message = "would never start an auto-sync",
                      .evidence = {"Argo CD compares no hooks, and its chart has nothing else."}});
      continue;
    }
    outcome.change(edits::RewriteItem{release.carrier->item,
                                      set_annotation(keys::kChecksum, checksum_of(release.hooks))});
    outcome.report(first, {.severity = Severity::note,
                           .message = "would start no auto-sync when it changes",
                           .evidence = {"Argo CD compares no hooks."},
                           .repair = release.carrier->label() + " has a checksum of the hooks"});
  }
}

}  // namespace hookfilter::argocd
