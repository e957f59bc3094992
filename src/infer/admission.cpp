#include <fmt/format.h>

#include <map>
#include <set>

#include "infer/clues.hpp"
#include "infer/services.hpp"
#include "infer/sources.hpp"
#include "manifest/parse.hpp"
#include "model/permissions.hpp"
#include "model/words.hpp"

namespace hookfilter {
namespace {

using Items = std::vector<const Item*>;

/// Whether an object gets in while nothing answers.
bool may_fail(const Node& webhook, const Object& configuration) {
  const std::string_view policy = webhook["failurePolicy"].string();
  return policy == "Ignore" || (policy.empty() && configuration.api_version.ends_with("/v1beta1"));
}

/// The objects of an input by their resource, as the rules of a webhook see them.
class Resources {
 public:
  using Name = std::pair<std::string_view, std::string>;  ///< The API group, and the plural.

  explicit Resources(const Inventory& inventory) : inventory_(inventory) {
    std::map<std::string, std::string_view> plurals;
    for (const Item& item : inventory.items) {
      if (const std::string_view name = item.object.name; item.object.is_crd()) {
        plurals[item.object.spec.defines] = name.substr(0, name.find('.'));
      } else if (item.object.is_namespace()) {
        namespaces_[name] = own_labels(item);
      }
    }
    for (const Item& item : inventory.items) {
      const Object& object = item.object;
      // The API server sends no webhook configuration to a webhook.
      if (object.is_webhook_configuration() || !item.is_installed_or_upgraded()) {
        continue;
      }
      const auto defined = plurals.find(std::string(object.group()) + "/" + object.kind);
      all_[{object.group(),
            defined == plurals.end() ? usual_plural(object.kind) : std::string(defined->second)}]
          .push_back(&item);
      if (object.spec.is_workload() && object.is_active() && !object.is_pod()) {
        all_[{"", "pods"}].push_back(&item);
      }
    }
  }

  /// Those of an API group, or of all for `*`.
  [[nodiscard]] std::vector<const Name*> of_group(std::string_view group) const {
    std::vector<const Name*> names;
    for (auto entry = group == "*" ? all_.begin() : all_.lower_bound({group, ""});
         entry != all_.end() && (group == "*" || entry->first.first == group); ++entry) {
      names.push_back(&entry->first);
    }
    return names;
  }

  /// The objects of one resource that the selectors of `webhook` accept.
  Items selected(const Name& name, const Node& webhook) {
    const Node& of_objects = webhook["objectSelector"];
    Items items;
    for (const Item* item : candidates(name, labels_in(of_objects["matchLabels"]))) {
      // A Namespace that the input lacks is taken to have no label but its name.
      const std::string& ns = inventory_.scope_of(*item).ns;
      Labels of_namespace = namespaces_[ns];
      of_namespace.emplace_back("kubernetes.io/metadata.name", ns);
      if ((!item->is_namespaced || selects(webhook["namespaceSelector"], of_namespace)) &&
          (of_objects.entries.empty() || selects(of_objects, labels_of(name, *item)))) {
        items.push_back(item);
      }
    }
    return items;
  }

 private:
  static Labels own_labels(const Item& item) {
    return labels_in((*parse(item.object.metadata_text).root)["metadata"]["labels"]);
  }

  const Labels& labels_of(const Name& name, const Item& item) {
    if (name.second == "pods") {
      return item.object.spec.pod_labels;
    }
    const auto known = labels_.find(&item);
    return known == labels_.end() ? labels_[&item] = own_labels(item) : known->second;
  }

  /// Those that have the first of the `required` labels, so that no webhook looks at every object.
  const Items& candidates(const Name& name, const Labels& required) {
    if (required.empty()) {
      return all_.at(name);
    }
    const auto [index, is_new] = by_label_.try_emplace(&name);
    for (const Item* item : std::span(all_.at(name)).first(is_new ? all_.at(name).size() : 0)) {
      for (const auto& label : labels_of(name, *item)) {
        index->second[label].push_back(item);
      }
    }
    return index->second[required.front()];
  }

  const Inventory& inventory_;
  std::map<Name, Items> all_;
  std::map<std::string_view, Labels> namespaces_;
  std::map<const Item*, Labels> labels_;
  std::map<const Name*, std::map<Labels::value_type, Items>> by_label_;
};

class Admissions {
 public:
  Admissions(const Inventory& inventory, Dependencies& found)
      : inventory_(inventory), found_(found), services_(inventory), resources_(inventory) {
    find_registrars();
    for (const Item* task : tasks_in_helm_order(inventory)) {
      for (const Container& container : task->object.spec.containers) {
        if (task->usual_phase() == Phase::post) {
          for_each_name(container.command_line, [&](auto name) { last_naming_[name] = task; });
        }
      }
    }
  }

  /// `front` is a webhook configuration or an APIService.
  void read(const Item& front) {
    const NodePtr root = parse(front.object.text).root;
    const bool mutates = front.object.kind.starts_with("Mutating");
    std::set<const Item*> services;
    std::set<std::size_t> joined;
    const auto serve = [&](const Node& address, const Resources::Name& name, const Node& webhook,
                           const Node& rule) {
      const Item* service =
          services_.named(front, address["name"].string(), address["namespace"].string());
      const auto group = service == nullptr || service->backends.empty()
                             ? std::nullopt
                             : audience(front, name, webhook, rule);
      if (group) {
        services.insert(service);
        if (joined.insert(*group).second) {
          add({nullptr, group}, {&front}, Reason::admits, Strength::seen, Gate::finish);
        }
      }
    };
    const Node& spec = (*root)["spec"];
    for (const Resources::Name* name : resources_.of_group(spec["group"].text)) {
      serve(spec["service"], *name, Node(), Node());
    }
    for (const NodePtr& webhook : (*root)["webhooks"].items) {
      for (const NodePtr& rule : (*webhook)["rules"].items) {
        for (const Resources::Name* name :
             !mutates && may_fail(*webhook, front.object) ? Names() : covered_by(*rule)) {
          serve((*webhook)["clientConfig"]["service"], *name, *webhook, *rule);
        }
      }
    }
    for (const Item* service : services) {
      add_backend(front, *service);
    }
  }

 private:
  using Names = std::vector<const Resources::Name*>;

  /// The workloads of one chart that may write webhook configurations, and the configurations.
  struct Registration {
    Party registrars;
    Party fronts;
  };

  void add(Party user, Party needed, Reason reason, Strength strength, Gate gate,
           Until until = Until::ready) {
    found_.add({user, needed, reason, strength, until, gate, true, "early-webhook"});
  }

  [[nodiscard]] Names covered_by(const Node& rule) const {
    Names names;
    for (const NodePtr& group : rule["apiGroups"].items) {
      std::ranges::copy_if(
          resources_.of_group(group->text), std::back_inserter(names),
          [&](const Resources::Name* name) {
            return admits(rule["operations"], "CREATE") &&
                   (admits(rule["resources"], name->second) || admits(rule["resources"], "*/*"));
          });
    }
    return names;
  }

  /// The group that the objects of one resource wait for, unless none matches. Webhooks with the
  /// same selectors share it.
  std::optional<std::size_t> audience(const Item& front, const Resources::Name& name,
                                      const Node& webhook, const Node& rule) {
    const ChartScope& home = inventory_.scope_of(front);
    const std::string_view scope = rule["scope"].string();
    const bool is_lenient = !front.object.is_api_service() && may_fail(webhook, front.object);
    // Other charts count only for the custom kinds that it is there for.
    const bool serves_all = is_custom_group(name.first) && !admits(rule["apiGroups"], "*");
    const auto [entry, is_new] = audiences_.try_emplace(
        {&name, fmt::format("{}/{}/{}/{}/{}/{}{}", home.chart, front.object.is_api_service(),
                            is_lenient, serves_all, scope, canonical(webhook["namespaceSelector"]),
                            canonical(webhook["objectSelector"]))});
    for (const Item* item : is_new ? resources_.selected(name, webhook) : Items()) {
      if (scope != (item->is_namespaced ? "Cluster" : "Namespaced") && item != &front &&
          (serves_all || may_be_one_chart(inventory_.scope_of(*item), home))) {
        entry->second = entry->second ? entry->second : found_.new_group().group;
        add({item}, {&front, entry->second},
            front.object.is_api_service() ? Reason::defines : Reason::admits, Strength::guess,
            Gate::start);
        found_.all.back().is_mild = is_lenient;
      }
    }
    return entry->second;
  }

  void add_backend(const Item& front, const Item& service) {
    const auto [entry, is_new] = backends_.try_emplace(&service);
    entry->second = is_new ? service_group(service, Until::ready, found_) : entry->second;
    add({&front}, entry->second, Reason::answers, Strength::guess, Gate::finish);
    // A task that names the configuration puts the certificate there.
    if (const Item* patcher = last_naming_[front.object.name]) {
      add({&front}, {patcher}, Reason::answers, Strength::guess, Gate::finish);
    }
    const auto registration = registrations_.find(inventory_.scope_of(front).chart);
    if (registration == registrations_.end()) {
      // What the backend itself needs can then be created while no webhook is in the way.
      add({&front}, entry->second, Reason::answers, Strength::seen, Gate::start);
      return;
    }
    add({&front}, registration->second.registrars, Reason::answers, Strength::guess, Gate::finish);
    add(registration->second.fronts, {&front}, Reason::uses, Strength::habit, Gate::finish,
        Until::applied);
  }

  /// Such a workload usually puts its certificate in the configuration, and is not ready before.
  void find_registrars() {
    std::vector<Permitted> writers;
    for (const char* verb : {"update", "patch"}) {
      for (const char* kind :
           {"validatingwebhookconfigurations", "mutatingwebhookconfigurations"}) {
        writers.emplace_back(inventory_, verb, kAdmissionGroup, kind);
      }
      writers.emplace_back(inventory_, verb, "apiregistration.k8s.io", "apiservices");
    }
    for (const Item& item : inventory_.items) {
      const Phase phase = item.usual_phase();
      if (!item.object.spec.is_workload() || !item.object.is_active() ||
          (phase != Phase::main && (phase != Phase::pre || item.is_task())) ||
          std::ranges::none_of(writers, [&](Permitted& writer) { return writer.has(item); })) {
        continue;
      }
      const auto [entry, is_new] = registrations_.try_emplace(inventory_.scope_of(item).chart);
      if (is_new) {
        entry->second = {found_.new_group(), found_.new_group()};
      }
      add(entry->second.registrars, {&item}, Reason::answers, Strength::guess, Gate::finish);
      add({&item}, entry->second.fronts, Reason::uses, Strength::habit, Gate::finish,
          Until::applied);
    }
  }

  const Inventory& inventory_;
  Dependencies& found_;
  Services services_;
  Resources resources_;
  std::map<std::string_view, Registration> registrations_;  ///< By chart.
  std::map<std::string_view, const Item*> last_naming_;     ///< Of the post tasks, by word.
  std::map<const Item*, Party> backends_;                   ///< By Service.
  std::map<std::pair<const Resources::Name*, std::string>, std::optional<std::size_t>> audiences_;
};

}  // namespace

void sources::admission(const Inventory& inventory, Dependencies& found) {
  std::optional<Admissions> admissions;
  for (const Item& item : inventory.items) {
    if (item.object.is_admission_backend() && item.is_installed_or_upgraded()) {
      (admissions ? *admissions : admissions.emplace(inventory, found)).read(item);
    }
  }
}

}  // namespace hookfilter
