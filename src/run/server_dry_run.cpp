#include "run/server_dry_run.hpp"

#include <algorithm>
#include <iterator>
#include <unordered_set>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "model/permissions.hpp"
#include "model/words.hpp"

namespace hookfilter {
ServerDryRun::ServerDryRun(const Plan& plan, const Survey& survey, std::span<const Action> actions)
    : plan_(plan) {
  std::unordered_set<Identity> seen;
  for (const Action& action : actions) {
    for (const Manifest& manifest : action.manifests) {
      const Item& item = *manifest.step->item;
      // Until it is taken over, an object has fields of Helm's that may not go with ours.
      const bool needs_setup = manifest.is_forced || item.has_definition || item.home ||
                               (survey.lacks_namespace && item.is_namespaced);
      if (seen.insert(item.identity).second) {
        (needs_setup ? after_setup_ : at_once_).push_back(manifest);
        precedents_[manifest.step] = workloads_.size();
      }
      if (item.object.is_crd() && action.during->phase != Phase::setup) {
        redefined_.insert(item.object.spec.defines);
      }
    }
    if (action.kind == Action::Kind::apply) {
      std::ranges::copy_if(action.steps, std::back_inserter(workloads_), [](const Step* step) {
        return step->is_task() || step->object().spec.is_workload();
      });
    }
  }
}

std::vector<Refusal> ServerDryRun::after_setup(LiveObjects& cluster) const {
  return std::ranges::any_of(workloads_, &Step::is_task) ? try_out(after_setup_, cluster)
                                                         : std::vector<Refusal>();
}

std::span<const Step* const> ServerDryRun::started_before(const Step& step) const {
  return std::span(workloads_).first(precedents_.at(&step));
}

// Charts have tasks that delete a StatefulSet so that it can change.
bool ServerDryRun::may_be_deleted(const Step& step) const {
  const std::string resource = usual_plural(step.object().kind);
  Permitted deletes(*plan_.inventory, "delete", step.object().group(), resource);
  return std::ranges::any_of(started_before(step), [&](const Step* earlier) {
    return earlier->is_task() && deletes.has(*earlier->item);
  });
}

bool ServerDryRun::may_be_redefined(const Manifest& manifest) const {
  const auto may = [&](const char* verb) {
    Permitted permitted(*plan_.inventory, verb, "apiextensions.k8s.io",
                        "customresourcedefinitions");
    return std::ranges::any_of(started_before(*manifest.step),
                               [&](const Step* earlier) { return permitted.has(*earlier->item); });
  };
  const Object& object = manifest.step->object();
  return object.is_custom_resource() &&
         (redefined_.contains(std::string(object.group()) + "/" + object.kind) ||
          manifest.step->has_late_kind || may("create") || may("patch") || may("update"));
}

bool ServerDryRun::will_stand(const Refusal& refusal, const Manifest& manifest) const {
  const Step& step = *manifest.step;
  const bool is_first = started_before(step).empty();
  const auto is_update = [&] { return !manifest.is_recreated && !may_be_deleted(step); };
  switch (refusal.error.reason) {
    case ApiError::Reason::forbidden:
      return refusal.diagnosis == Refusal::Diagnosis::unpermitted;
    case ApiError::Reason::conflict:
      return is_update();
    case ApiError::Reason::invalid:
      return refusal.diagnosis != Refusal::Diagnosis::leftover && is_update() &&
             !may_be_redefined(manifest) &&
             (refusal.diagnosis != Refusal::Diagnosis::immutable || !manifest.is_replaceable);
    case ApiError::Reason::malformed:
      return !may_be_redefined(manifest);
    case ApiError::Reason::unknown_kind:
      return !manifest.is_retried && !may_be_redefined(manifest) &&
             (is_first || is_usually_installed(step.object().group()));
    case ApiError::Reason::no_namespace:
      return is_first;
    case ApiError::Reason::denied:
      // The webhook of a custom kind often looks for other objects, and the chart's own may change.
      return is_update() && !step.object().is_custom_resource() &&
             std::ranges::none_of(plan_.steps, [](const Step& other) {
               return other.object().group() == kAdmissionGroup;
             });
    default:
      return false;
  }
}

std::vector<Refusal> ServerDryRun::try_out(std::span<const Manifest> manifests,
                                           LiveObjects& cluster) const {
  std::vector<Refusal> refusals = cluster.try_out(manifests).refusals;
  std::erase_if(refusals, [&](const Refusal& refusal) {
    return !will_stand(refusal, *std::ranges::find(manifests, refusal.step, &Manifest::step));
  });
  return refusals;
}

}  // namespace hookfilter
