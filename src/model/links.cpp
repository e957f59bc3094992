#include "model/links.hpp"

#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "kinds/custom.hpp"

namespace hookfilter {
namespace {

/// An ObjectRef that copies no text.
struct Key {
  std::string_view group;
  std::string_view kind;
  std::string_view ns;
  std::string_view name;

  bool operator==(const Key&) const = default;
};

struct KeyHash {
  std::size_t operator()(const Key& key) const {
    const std::hash<std::string_view> hash;
    return (hash(key.kind) * 31 + hash(key.ns)) * 31 + hash(key.name);
  }
};

using Keys = std::unordered_map<Key, Identity, KeyHash>;

std::optional<Identity> find_in(const Keys& keys, const Key& key) {
  const auto found = keys.find(key);
  return found == keys.end() ? std::nullopt : std::optional(found->second);
}

/// Hands out identities and finds them again.
class Identities {
 public:
  Identities(std::string_view default_namespace, std::size_t expected)
      : default_(default_namespace) {
    exact_.reserve(expected);
  }

  [[nodiscard]] std::size_t size() const { return charts_.size(); }

  Identity fresh(std::string_view chart) {
    charts_.push_back(chart);
    return size() - 1;
  }

  Identity add(Key key, bool is_namespaced, std::string_view chart) {
    const auto [entry, is_new] = exact_.try_emplace(qualified(key, is_namespaced), size());
    if (is_new) {
      fresh(chart);
      if (default_.empty() && is_namespaced && !key.ns.empty()) {
        key.ns = {};
        in_any_namespace_[chart].try_emplace(key, entry->second);
      }
    }
    return entry->second;
  }

  /// What `key` means to an object of `chart`.
  [[nodiscard]] std::optional<Identity> find(Key key, std::string_view chart) const {
    for (const bool is_namespaced : {true, false}) {
      if (const auto exact = find_in(exact_, qualified(key, is_namespaced))) {
        return exact;
      }
    }
    if (!default_.empty()) {
      return std::nullopt;
    }
    // One side names the release's namespace, and the other leaves it out.
    if (key.ns.empty()) {
      const auto keys = in_any_namespace_.find(chart);
      return keys == in_any_namespace_.end() ? std::nullopt : find_in(keys->second, key);
    }
    key.ns = "default";
    const auto unnamed = find_in(exact_, key);
    return unnamed && charts_[*unnamed] == chart ? unnamed : std::nullopt;
  }

 private:
  [[nodiscard]] Key qualified(Key key, bool is_namespaced) const {
    if (!is_namespaced) {
      key.ns = {};
    } else if (key.ns.empty()) {
      key.ns = default_.empty() ? "default" : default_;
    }
    return key;
  }

  std::string_view default_;
  std::vector<std::string_view> charts_;  ///< By identity: the chart that first had it.
  Keys exact_;
  std::map<std::string_view, Keys> in_any_namespace_;  ///< By chart.
};

Key key_of(const ObjectRef& target, const Object& from) {
  return {target.group, target.kind, target.ns.empty() ? from.ns : target.ns, target.name};
}

/// No namespace has this name. A workload whose namespace is unknown may be in any.
constexpr std::string_view kUnknownNamespace = "?";

class Linker {
 public:
  Linker(Inventory& inventory, std::string_view default_namespace)
      : inventory_(inventory),
        default_namespace_(default_namespace),
        identities_(default_namespace, inventory.items.size()) {}

  void link() {
    for (const auto stage : {&Linker::note_definition, &Linker::identify, &Linker::provide,
                             &Linker::note_mounts, &Linker::grant, &Linker::resolve}) {
      for (Item& item : inventory_.items) {
        (this->*stage)(item);
      }
      inventory_.leads_to.resize(identities_.size());
      inventory_.first_items.resize(identities_.size());
    }
  }

 private:
  [[nodiscard]] std::string_view chart_of(const Item& item) const {
    return inventory_.scope_of(item).chart;
  }

  [[nodiscard]] const Item* definition_of(const Object& object) const {
    const auto found = definitions_.find({object.group(), object.kind});
    return found == definitions_.end() ? nullptr : found->second;
  }

  void note_definition(Item& item) {
    if (item.object.is_crd()) {
      const std::string_view defines = item.object.spec.defines;
      const std::size_t slash = defines.find('/');
      definitions_[{defines.substr(0, slash), defines.substr(slash + 1)}] = &item;
    }
  }

  void identify(Item& item) {
    const Object& object = item.object;
    const Item* crd = definition_of(object);
    item.is_namespaced = crd != nullptr ? !crd->object.spec.defines_cluster_scoped
                                        : object.traits.scope == Kind::Scope::namespaced;
    item.identity = object.name.empty()
                        ? identities_.fresh(chart_of(item))
                        : identities_.add({object.group(), object.kind, object.ns, object.name},
                                          item.is_namespaced, chart_of(item));
    item.has_definition = crd != nullptr;
    if (item.identity == inventory_.first_items.size()) {
      inventory_.first_items.push_back(&item);
    }
  }

  /// What a controller makes gets an identity too, so that a reference finds it and its provider.
  void provide(Item& item) {
    for (const ObjectRef& provided : item.object.spec.provides) {
      providers_.try_emplace(identities_.add(key_of(provided, item.object), true, chart_of(item)),
                             item.identity);
    }
  }

  /// Finds a Pod for each resource that provides only while it is mounted. A lasting one is best.
  void note_mounts(Item& item) {
    for (const Reference& reference : item.object.spec.references) {
      const CustomKind* row =
          !is_custom_group(reference.target.group)
              ? nullptr
              : find_row(custom_kinds(), reference.target.group, reference.target.kind);
      if (row == nullptr || !row->provides_when_mounted) {
        continue;
      }
      if (const auto found =
              identities_.find(key_of(reference.target, item.object), chart_of(item))) {
        const Item*& known = mounters_[*found];
        known = known == nullptr || (known->is_task() && !item.is_task()) ? &item : known;
        mounts_.emplace(&item, *found);
      }
    }
  }

  /// What has to be there for `user` to find what `provider` makes, if anything will do.
  [[nodiscard]] std::optional<Identity> source_for(const Item& user, Identity provider) const {
    const CustomKind* row = inventory_.item_of(provider)->object.traits.custom;
    if (!row->provides_when_mounted || mounts_.contains({&user, provider})) {
      return provider;
    }
    const auto mounter = mounters_.find(provider);
    return mounter == mounters_.end() ? std::nullopt : std::optional(mounter->second->identity);
  }

  /// Each chart gets an identity for what it grants to all the accounts of a namespace.
  void grant_to_all(const Item& binding, std::string_view ns) {
    for (const std::string_view scope : {ns, kUnknownNamespace}) {
      const auto [entry, is_new] = grants_to_all_.try_emplace({chart_of(binding), scope});
      if (is_new) {
        entry->second = identities_.fresh(chart_of(binding));
        inventory_.leads_to.resize(identities_.size());
      }
      inventory_.leads_to[entry->second].push_back({.identity = binding.identity, .granted = true});
    }
  }

  void add_grants_to_all(Item& workload) {
    const std::string_view ns = inventory_.scope_of(workload).ns;
    for (const std::string_view scope : {std::string_view(), ns.empty() ? kUnknownNamespace : ns}) {
      if (const auto grants = grants_to_all_.find({chart_of(workload), scope});
          grants != grants_to_all_.end()) {
        add_use(workload, {.identity = grants->second});
      }
    }
  }

  /// A ServiceAccount leads to its bindings even if it is not in the input. All charts share the
  /// one named `default`, so each gets an identity of its own for what it grants to that.
  void grant(Item& binding) {
    const std::string_view chart = chart_of(binding);
    for (const ObjectRef& subject : binding.object.spec.subjects) {
      if (subject.name == kEveryAccount) {
        grant_to_all(binding, subject.ns);
        continue;
      }
      const Key key = key_of(subject, binding.object);
      const auto known = identities_.find(key, chart);
      Identity holder = known ? *known : identities_.add(key, true, chart);
      if (subject.name == "default" && !chart.empty()) {
        const auto [entry, is_new] = grants_by_chart_.try_emplace({holder, chart});
        holder = entry->second = is_new ? identities_.fresh(chart) : entry->second;
      }
      inventory_.leads_to.resize(identities_.size());
      inventory_.leads_to[holder].push_back({.identity = binding.identity, .granted = true});
    }
  }

  void add_use(Item& item, Use use) {
    if (use.identity != item.identity && std::exchange(last_user_[use.identity], &item) != &item) {
      item.uses.push_back(use);
      inventory_.leads_to[item.identity].push_back(use);
    }
  }

  void add_references(Item& item, bool optional) {
    for (std::size_t i = 0; i < item.referents.size(); ++i) {
      const Reference& reference = item.object.spec.references[i];
      if (reference.optional != optional) {
        continue;
      }
      const ObjectRef& target = reference.target;
      const auto identity = identities_.find(key_of(target, item.object), chart_of(item));
      if (!identity) {
        if (!optional && (target.kind == "Secret" || target.kind == "ConfigMap")) {
          item.lacks.emplace_back(target.name);
        }
        continue;
      }
      item.referents[i] = inventory_.item_of(*identity);
      add_use(item, {.identity = *identity, .optional = optional});
      if (const auto provider = providers_.find(*identity); provider != providers_.end()) {
        if (const auto source = source_for(item, provider->second)) {
          add_use(item, {.identity = *source, .optional = optional});
        } else if (!optional) {
          item.lacks.emplace_back(target.name);
        }
      }
      const auto grants = grants_by_chart_.find({*identity, chart_of(item)});
      if (grants != grants_by_chart_.end()) {
        add_use(item, {.identity = grants->second});
      }
    }
  }

  void resolve(Item& item) {
    last_user_.resize(identities_.size());
    item.referents.resize(item.object.spec.references.size());
    add_references(item, false);
    if (item.object.spec.is_workload()) {
      add_grants_to_all(item);
    }
    if (const Item* crd = definition_of(item.object)) {
      add_use(item, {.identity = crd->identity});
    }
    add_references(item, true);
    if (item.is_namespaced && !item.object.ns.empty() && item.object.ns != default_namespace_) {
      item.home = identities_.find({.kind = "Namespace", .name = item.object.ns}, chart_of(item));
    }
  }

  Inventory& inventory_;
  std::string_view default_namespace_;
  Identities identities_;
  /// The CRDs of the input, by the group and kind that they define.
  std::map<std::pair<std::string_view, std::string_view>, const Item*> definitions_;
  std::map<std::pair<Identity, std::string_view>, Identity> grants_by_chart_;
  /// By chart and namespace. The empty namespace stands for all.
  std::map<std::pair<std::string_view, std::string_view>, Identity> grants_to_all_;
  std::unordered_map<Identity, Identity> providers_;  ///< By what they provide.
  std::map<Identity, const Item*> mounters_;
  std::set<std::pair<const Item*, Identity>> mounts_;
  std::vector<const Item*> last_user_;  ///< By identity.
};

}  // namespace

void link(Inventory& inventory, std::string_view default_namespace) {
  Linker(inventory, default_namespace).link();
}

}  // namespace hookfilter
