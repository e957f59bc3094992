#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.hpp"
#include "infer/sources.hpp"
#include "kinds/custom.hpp"
#include "model/permissions.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

/// What creates a CRD at run time.
struct Definer {
  const Item* item = nullptr;
  std::string evidence;
};

bool lacks_definition(const Item& item) {
  const std::string_view group = item.object.group();
  return !item.has_definition && contains(group, ".") &&
         built_in_group(item.object.kind) != group && !group.ends_with("operators.coreos.com");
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

/// Finds the definer of an API group. Only what is seen counts in another chart.
class Definers {
 public:
  Definers(const Inventory& inventory, ContainerTexts& texts)
      : inventory_(inventory), texts_(texts) {
    Permitted may_define(inventory_, "create", "apiextensions.k8s.io", "customresourcedefinitions");
    std::vector<const Item*> items;
    for (const Item& item : inventory.items) {
      if (item.usual_phase() != Phase::setup) {
        items.push_back(&item);
      }
    }
    std::ranges::sort(items, [](auto* a, auto* b) { return runs_before(*a, *b); });
    for (const Item* item : items) {
      const Object& object = item->object;
      OfChart& chart = charts_[inventory_.scope_of(*item).chart];
      chart.has_crds |= object.is_crd();
      if (is_subscription(object)) {
        chart.subscriptions.push_back(item);
      } else if (object.runs_to_completion()) {
        if (handles_crds(object) || std::ranges::any_of(item->referents, [&](const Item* used) {
              return holds_crds(used, "");
            })) {
          chart.jobs.push_back(item);
        }
      } else if (object.spec.is_workload() && object.is_active() && may_define.has(*item)) {
        chart.operators.push_back(item);
      }
    }
  }

  const Definer& of(const Item& item) {
    const std::string_view chart = inventory_.scope_of(item).chart;
    const auto [entry, is_new] = known_.try_emplace({chart, item.object.group(), item.object.kind});
    if (is_new) {
      entry->second = seen(charts_[chart], item.object.group());
    }
    if (is_new && entry->second.item == nullptr) {
      entry->second = guessed(charts_[chart], item.object);
    }
    return entry->second.item == nullptr ? of_any_chart(item.object.group()) : entry->second;
  }

 private:
  struct OfChart {
    std::vector<const Item*> subscriptions;
    std::vector<const Item*> jobs;
    std::vector<const Item*> operators;
    bool has_crds = false;
  };

  [[nodiscard]] bool holds_crds(const Item* used, std::string_view group) const {
    return used != nullptr && used->object.is_config_map() &&
           std::ranges::any_of(texts_.data_of(*used), [&](const auto& file) {
             return contains(file.second, "CustomResourceDefinition") &&
                    contains(file.second, group);
           });
  }

  const Definer& of_any_chart(std::string_view group) {
    const auto [entry, is_new] = by_group_.try_emplace(group);
    if (!is_new) {
      return entry->second;
    }
    for (const auto& [name, chart] : charts_) {
      entry->second = seen(chart, group);
      if (entry->second.item != nullptr) {
        break;
      }
    }
    return entry->second;
  }

  [[nodiscard]] Definer seen(const OfChart& chart, std::string_view group) const {
    for (const Item* job : chart.jobs) {
      for (const Container& container : job->object.spec.containers) {
        if (contains(container.command_line, fmt::format(".{}", group))) {
          return {job, fmt::format("the command of container {} names the CRD", container.name)};
        }
      }
      for (const Item* used : job->referents) {
        if (holds_crds(used, group)) {
          return {job, fmt::format("it uses {}, which holds the CRD", used->object.label())};
        }
      }
    }
    // Many operators watch the kinds of common add-ons, which are not theirs.
    Permitted watches(inventory_, "watch", group, "");
    for (const Item* workload : chart.operators) {
      if (!chart.has_crds && !is_usually_installed(group) && watches.has(*workload)) {
        return {workload, fmt::format("its RBAC lets it create CRDs and watch {}", group)};
      }
    }
    return {};
  }

  static Definer guessed(const OfChart& chart, const Object& resource) {
    const std::string_view group = resource.group();
    const auto fits = [&](const Item* item) {
      const bool is_common = is_usually_installed(group) ||
                             (resource.traits.custom != nullptr && !is_subscription(item->object));
      return !is_common || contains(item->object.name, group.substr(0, group.find('.')));
    };
    if (const auto found =
            std::find_if(chart.subscriptions.rbegin(), chart.subscriptions.rend(), fits);
        found != chart.subscriptions.rend()) {
      return {*found, "a guess, since that installs an operator"};
    }
    const auto job = std::ranges::find_if(
        chart.jobs, [&](const Item* item) { return fits(item) && handles_crds(item->object); });
    return job == chart.jobs.end() || chart.has_crds
               ? Definer{}
               : Definer{*job, "a guess from the word CRD in its name or command"};
  }

  const Inventory& inventory_;
  ContainerTexts& texts_;
  std::map<std::string_view, OfChart> charts_;
  std::map<std::string_view, Definer> by_group_;
  /// By chart, group and kind.
  std::map<std::array<std::string_view, 3>, Definer> known_;
};

}  // namespace

void sources::definitions(const Inventory& inventory, ContainerTexts& texts, Dependencies& found) {
  std::optional<Definers> definers;
  for (const Item& item : inventory.items) {
    if (!lacks_definition(item)) {
      continue;
    }
    const Definer& definer = (definers ? *definers : definers.emplace(inventory, texts)).of(item);
    if (definer.item != nullptr && definer.item != &item) {
      found.add({{&item},
                 {definer.item},
                 Reason::defines,
                 Strength::guess,
                 Until::ready,
                 Gate::start,
                 false,
                 "late-crd",
                 definer.evidence});
    }
  }
}

}  // namespace hookfilter
