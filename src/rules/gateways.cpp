#include "rules/gateways.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "plan/services.hpp"

namespace hookfilter {
namespace {

using Steps = std::vector<const Step*>;

/// The name of a kind's resource by the usual rules of English.
std::string usual_plural(std::string_view kind) {
  std::string name = lower(kind);
  if (name.ends_with('y') && name.size() > 1 &&
      !contains("aeiou", name.substr(name.size() - 2, 1))) {
    return name.substr(0, name.size() - 1) + "ies";
  }
  if (name == "endpoints") {
    return name;
  }
  const bool hisses = name.ends_with('s') || name.ends_with('x') || name.ends_with("ch");
  return name + (hisses ? "es" : "s");
}

bool may_fail(const Node& webhook, const Object& configuration) {
  const std::string_view policy = webhook["failurePolicy"].string();
  return policy == "Ignore" || (policy.empty() && configuration.api_version.ends_with("/v1beta1"));
}

/// Finds the steps that a webhook's rules and selectors match.
class Matcher {
 public:
  explicit Matcher(const Plan& plan) : inventory_(*plan.inventory) {
    std::map<std::string, std::string_view> plurals;
    for (const Item& item : inventory_.items) {
      if (const std::string_view name = item.object.name; item.object.is_crd()) {
        plurals[item.object.spec.defines] = name.substr(0, name.find('.'));
      } else if (item.object.is_namespace()) {
        namespaces_[name] = &item;
      }
    }
    for (const Step& step : plan.steps) {
      const Object& object = step.object();
      // The API server sends no webhook configuration to a webhook.
      if (object.is_webhook_configuration()) {
        continue;
      }
      const auto defined = plurals.find(std::string(object.group()) + "/" + object.kind);
      resources_[{object.group(), defined == plurals.end() ? usual_plural(object.kind)
                                                           : std::string(defined->second)}]
          .push_back(&step);
      if (object.spec.is_workload() && object.is_active() && !object.is_pod()) {
        resources_[{"", "pods"}].push_back(&step);
      }
    }
  }

  [[nodiscard]] Steps of_group(std::string_view group) const {
    Steps steps;
    for (auto entry = resources_.lower_bound({group, ""});
         entry != resources_.end() && entry->first.first == group; ++entry) {
      steps.insert(steps.end(), entry->second.begin(), entry->second.end());
    }
    return steps;
  }

  [[nodiscard]] Steps of_webhook(const Node& webhook) {
    Steps steps;
    for (const NodePtr& rule : webhook["rules"].items) {
      for (const auto& entry : resources_) {
        if (!covers(*rule, entry.first.first, entry.first.second)) {
          continue;
        }
        const std::string_view scope = (*rule)["scope"].string();
        std::ranges::copy_if(entry.second, std::back_inserter(steps), [&](const Step* step) {
          return scope != (step->item->is_namespaced ? "Cluster" : "Namespaced") &&
                 is_selected(webhook, *step->item, entry.first.second == "pods");
        });
      }
    }
    return steps;
  }

 private:
  static bool covers(const Node& rule, std::string_view group, std::string_view resource) {
    return admits(rule["apiGroups"], group) && admits(rule["operations"], "CREATE") &&
           (admits(rule["resources"], resource) || admits(rule["resources"], "*/*"));
  }

  static Labels own_labels(const Item& item) {
    return labels_in((*parse(item.object.metadata_text).root)["metadata"]["labels"]);
  }

  /// A Namespace that the input lacks is taken to have no label but its name.
  const Labels& namespace_labels(std::string_view name) {
    const auto [entry, is_new] = namespace_labels_.try_emplace(name);
    if (is_new) {
      const auto found = namespaces_.find(name);
      entry->second = found == namespaces_.end() ? Labels{} : own_labels(*found->second);
      entry->second.emplace_back("kubernetes.io/metadata.name", name);
    }
    return entry->second;
  }

  bool is_selected(const Node& webhook, const Item& item, bool as_pod) {
    const Node& of_objects = webhook["objectSelector"];
    return (!item.is_namespaced || selects(webhook["namespaceSelector"],
                                           namespace_labels(inventory_.release_of(item).ns))) &&
           (of_objects.entries.empty() ||
            selects(of_objects, as_pod ? item.object.spec.pod_labels : own_labels(item)));
  }

  const Inventory& inventory_;
  std::map<std::pair<std::string_view, std::string>, Steps> resources_;  ///< By group and name.
  std::map<std::string_view, const Item*> namespaces_;
  std::map<std::string_view, Labels> namespace_labels_;
};

bool is_gateway(const Step& step) {
  return step.object().is_webhook_configuration() || step.object().is_api_service();
}

/// By the Service that answers for them, the steps that `step` matches.
std::map<const Item*, std::set<const Step*>> matches_of(const Step& step, const Services& services,
                                                        Matcher& matcher) {
  std::map<const Item*, std::set<const Step*>> matches;
  const auto add = [&](const Node& address, const auto& find) {
    if (const Item* service =
            services.named(*step.item, address["name"].string(), address["namespace"].string())) {
      const Steps steps = find();
      matches[service].insert(steps.begin(), steps.end());
    }
  };
  const NodePtr root = parse(step.object().text).root;
  add((*root)["spec"]["service"], [&] { return matcher.of_group((*root)["spec"]["group"].text); });
  for (const NodePtr& webhook : (*root)["webhooks"].items) {
    if (!may_fail(*webhook, step.object())) {
      add((*webhook)["clientConfig"]["service"], [&] { return matcher.of_webhook(*webhook); });
    }
  }
  return matches;
}

}  // namespace

std::vector<Gateway> find_gateways(const Plan& plan, const StepIndex& index) {
  std::vector<Gateway> gateways;
  if (std::ranges::none_of(plan.steps, is_gateway)) {
    return gateways;
  }
  const Inventory& inventory = *plan.inventory;
  const Services services(inventory);
  Matcher matcher(plan);
  for (const Step& step : plan.steps) {
    if (!is_gateway(step) || step.item->ignores("early-webhook")) {
      continue;
    }
    for (const auto& [service, matched] : matches_of(step, services, matcher)) {
      Gateway gateway{&step, {index.first(service->identity)}};
      for (const Item* backend : services.backends_of(*service)) {
        gateway.backends.push_back(index.first(backend->identity));
      }
      std::erase(gateway.backends, nullptr);
      std::ranges::copy_if(matched, std::back_inserter(gateway.matched), [&](const Step* other) {
        return other->wave >= step.wave && other != &step &&
               !other->item->ignores("early-webhook") &&
               may_be_one_chart(inventory.release_of(*other->item),
                                inventory.release_of(*step.item));
      });
      if (gateway.backends.size() > 1 && !gateway.matched.empty()) {
        gateways.push_back(std::move(gateway));
      }
    }
  }
  return gateways;
}

}  // namespace hookfilter
