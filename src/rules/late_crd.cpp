// The rule about custom resources whose kind does not exist yet when the consumer starts.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/text.hpp"
#include "kinds/custom.hpp"
#include "manifest/stream.hpp"
#include "plan/permissions.hpp"
#include "plan/words.hpp"
#include "rules/checks.hpp"
#include "rules/postponement.hpp"

namespace hookfilter::checks {
namespace {

/// What creates a CRD at run time.
struct Definer {
  const Step* step = nullptr;
  std::string evidence;
};

bool lacks_definition(const Step& step) {
  const std::string_view group = step.object().group();
  return !step.item->has_definition && contains(group, ".") &&
         built_in_group(step.object().kind) != group && !group.ends_with("operators.coreos.com") &&
         !step.item->ignores("late-crd");
}

bool speaks_of_crds(std::string_view text) {
  return has_term(text, {"crd", "crds", "customresourcedefinition", "customresourcedefinitions"});
}

bool is_subscription(const Object& object) {
  return object.is("operators.coreos.com", "Subscription") ||
         object.is("olm.operatorframework.io", "ClusterExtension");
}

/// Whether a Job's name or command says that it creates CRDs or waits for them.
bool handles_crds(const Object& job) {
  return speaks_of_crds(job.given_name()) ||
         std::ranges::any_of(job.spec.containers, [](const Container& container) {
           return speaks_of_crds(container.name) ||
                  (speaks_of_crds(container.command_line) &&
                   !has_term(container.command_line, {"patch", "delete"}));
         });
}

bool holds_crds(const Item* used) {
  return used != nullptr && used->object.is_config_map() &&
         contains(used->object.text, "CustomResourceDefinition");
}

/// Finds the definer of an API group within a chart.
class Definers {
 public:
  explicit Definers(const Plan& plan) : inventory_(*plan.inventory) {
    Permitted may_define(inventory_, "create", "apiextensions.k8s.io", "customresourcedefinitions");
    for (const Step& step : plan.steps) {
      const Object& object = step.object();
      OfChart& chart = charts_[inventory_.release_of(*step.item).chart];
      chart.has_crds |= object.is_crd();
      if (is_subscription(object)) {
        chart.subscriptions.push_back(&step);
      } else if (object.runs_to_completion()) {
        if (handles_crds(object) || std::ranges::any_of(step.item->referents, holds_crds)) {
          chart.jobs.push_back(&step);
        }
      } else if (object.spec.is_workload() && object.is_active() && may_define.has(*step.item)) {
        chart.operators.push_back(&step);
      }
    }
  }

  const Definer& of(const Step& step) {
    const std::string_view chart = inventory_.release_of(*step.item).chart;
    const auto [entry, is_new] =
        known_.try_emplace({chart, step.object().group(), step.object().kind});
    if (is_new) {
      entry->second = seen(charts_[chart], step.object().group());
    }
    if (is_new && entry->second.step == nullptr) {
      entry->second = guessed(charts_[chart], step.object());
    }
    return entry->second;
  }

 private:
  struct OfChart {
    std::vector<const Step*> subscriptions;
    std::vector<const Step*> jobs;
    std::vector<const Step*> operators;
    bool has_crds = false;
  };

  [[nodiscard]] Definer seen(const OfChart& chart, std::string_view group) const {
    for (const Step* job : chart.jobs) {
      for (const Container& container : job->object().spec.containers) {
        if (contains(container.command_line, fmt::format(".{}", group))) {
          return {job, fmt::format("the command of container {} names the CRD", container.name)};
        }
      }
      for (const Item* used : job->item->referents) {
        if (holds_crds(used) && contains(used->object.text, group)) {
          return {job, fmt::format("it uses {}, which holds the CRD", used->object.label())};
        }
      }
    }
    // Many operators watch the kinds of common add-ons, which are not theirs.
    Permitted watches(inventory_, "watch", group, "");
    for (const Step* workload : chart.operators) {
      if (!chart.has_crds && !is_usually_installed(group) && watches.has(*workload->item)) {
        return {workload, fmt::format("its RBAC lets it create CRDs and watch {}", group)};
      }
    }
    return {};
  }

  static Definer guessed(const OfChart& chart, const Object& resource) {
    const std::string_view group = resource.group();
    const auto fits = [&](const Step* step) {
      const bool is_common = is_usually_installed(group) || (resource.traits.custom != nullptr &&
                                                             !is_subscription(step->object()));
      return !is_common || contains(step->object().name, group.substr(0, group.find('.')));
    };
    if (const auto found =
            std::find_if(chart.subscriptions.rbegin(), chart.subscriptions.rend(), fits);
        found != chart.subscriptions.rend()) {
      return {*found, "a guess, since that installs an operator"};
    }
    const auto job = std::ranges::find_if(
        chart.jobs, [&](const Step* step) { return fits(step) && handles_crds(step->object()); });
    return job == chart.jobs.end() || chart.has_crds
               ? Definer{}
               : Definer{*job, "a guess from the word CRD in its name or command"};
  }

  const Inventory& inventory_;
  std::map<std::string_view, OfChart> charts_;
  /// By chart, group and kind.
  std::map<std::array<std::string_view, 3>, Definer> known_;
};

}  // namespace

Outcome late_crd(const Plan& plan) {
  Outcome outcome(plan);
  if (!deploys(plan.event) || std::ranges::none_of(plan.steps, lacks_definition)) {
    return outcome;
  }
  Definers definers(plan);
  std::vector<const Step*> resources;
  std::vector<const Step*> staying;
  for (const Step& step : plan.steps) {
    if (lacks_definition(step) && definers.of(step).step != nullptr &&
        definers.of(step).step != &step) {
      resources.push_back(&step);
      staying.push_back(definers.of(step).step);
    }
  }
  if (resources.empty()) {
    return outcome;
  }
  const Behaviour& consumer = plan.consumer;
  Postponement postponement(plan, staying);
  for (const Step* step : resources) {
    const Definer& definer = definers.of(*step);
    const bool follows = step->wave > definer.step->wave;
    const bool moves = !follows && postponement.can_move(*step);
    if (moves) {
      postponement.add(*step, *definer.step);
    }
    if (moves || step->wave >= definer.step->wave) {
      outcome.change(Edge{definer.step->id, step->id, moves ? Until::ready : Until::applied,
                          Strength::guess, Reason::defines});
    }
    // Helm looks up the kind of a hook only when its turn comes.
    const bool is_refused =
        !consumer.takes_unknown_kinds && !(consumer.runs_helm_hooks() && step->in_hook_phase());
    std::string message =
        fmt::format("has a kind whose CRD is not in the input, and appears only through {} ({})",
                    definer.step->label(), definer.evidence);
    if (is_refused || (!follows && !moves)) {
      outcome.warn(*step->item, std::move(message));
    } else if (consumer.runs_argo_hooks()) {
      outcome.warn(*step->item, std::move(message), "it comes later, and skips the first dry run");
    } else if (moves) {
      outcome.warn(*step->item, std::move(message), "it now comes later");
    }
  }
  postponement.finish(outcome);
  return outcome;
}

// Helm looks up every ordinary object's kind before it creates anything but the files in crds/.
Outcome crd_among_templates(const Plan& plan) {
  Outcome outcome(plan);
  if (!plan.consumer.runs_helm_hooks() || plan.event != Event::install) {
    return outcome;
  }
  std::set<const Item*> reported;
  for (const Step& step : plan.steps) {
    if (!step.item->has_definition || step.phase != Phase::main || step.item->ignores("late-crd")) {
      continue;
    }
    for (const Use& use : step.item->uses) {
      const Item* crd = plan.inventory->item_of(use.identity);
      if (crd != nullptr && crd->object.is_crd() &&
          !is_in_crds_folder(crd->object.location.source) && reported.insert(crd).second) {
        outcome.warn(
            *step.item,
            fmt::format(
                "fails a first `helm install`, since {} is not in the chart's crds/ folder; for a "
                "new release, install with --move {}, and then upgrade without it",
                crd->object.label(), shell_word(step.object().kind + "/.*=drop")));
      }
    }
  }
  return outcome;
}

}  // namespace hookfilter::checks
