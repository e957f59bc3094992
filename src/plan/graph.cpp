#include "plan/graph.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "manifest/kinds.hpp"

namespace hookfilter {
namespace {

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

/// Hands out identities and finds them again.
class Identities {
 public:
  Identities(std::string_view default_namespace, std::size_t expected)
      : default_(default_namespace) {
    exact_.reserve(expected);
  }

  [[nodiscard]] std::size_t size() const { return count_; }

  Identity fresh() { return count_++; }

  Identity add(Key key, bool is_namespaced) {
    const auto [entry, is_new] = exact_.try_emplace(qualified(key, is_namespaced), count_);
    if (is_new) {
      ++count_;
      if (default_.empty() && is_namespaced && !key.ns.empty()) {
        key.ns = {};
        anywhere_.try_emplace(key, entry->second);
      }
    }
    return entry->second;
  }

  [[nodiscard]] std::optional<Identity> find(Key key) const {
    const bool is_namespaced = !is_cluster_scoped(key.group, key.kind);
    if (const auto found = exact_.find(qualified(key, is_namespaced)); found != exact_.end()) {
      return found->second;
    }
    if (!default_.empty() || !is_namespaced) {
      return std::nullopt;
    }
    // One side names the release's namespace, and the other leaves it out.
    const auto& others = key.ns.empty() ? anywhere_ : exact_;
    key.ns = key.ns.empty() ? "" : "default";
    const auto found = others.find(key);
    return found == others.end() ? std::nullopt : std::optional(found->second);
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
  std::size_t count_ = 0;
  std::unordered_map<Key, Identity, KeyHash> exact_;
  std::unordered_map<Key, Identity, KeyHash> anywhere_;
};

Key key_of(const Reference& reference, const Object& from) {
  return {reference.group, reference.kind, reference.ns.empty() ? from.ns : reference.ns,
          reference.name};
}

/// The CRDs of the input by the group and kind that they define.
using Definitions = std::map<std::pair<std::string_view, std::string_view>, const Item*>;

Definitions definitions_in(std::span<const Item> items) {
  Definitions definitions;
  for (const Item& item : items) {
    if (item.object.is_crd()) {
      const std::string_view defines = item.object.spec.defines;
      const std::size_t slash = defines.find('/');
      definitions[{defines.substr(0, slash), defines.substr(slash + 1)}] = &item;
    }
  }
  return definitions;
}

const Item* definition_of(const Object& object, const Definitions& definitions) {
  const auto found = definitions.find({object.group(), object.kind});
  return found == definitions.end() ? nullptr : found->second;
}

using Edges = std::vector<std::vector<Use>>;

/// Extends the direct uses of each workload to everything that they lead to.
void close_over(std::span<Item> items, const Edges& edges) {
  std::vector<const Item*> seen_by(edges.size());
  for (Item& item : items) {
    if (!item.object.spec.is_workload()) {
      continue;
    }
    std::vector<Use> queue = std::exchange(item.uses, {});
    std::ranges::stable_sort(queue, {}, &Use::optional);  // A required use beats an optional one.
    for (std::size_t next = 0; next < queue.size(); ++next) {
      const Use use = queue[next];
      if (std::exchange(seen_by[use.identity], &item) == &item) {
        continue;
      }
      item.uses.push_back(use);
      for (const Use& edge : edges[use.identity]) {
        queue.push_back(
            {edge.identity, use.optional || edge.optional, use.granted || edge.granted});
      }
    }
  }
}

}  // namespace

std::size_t link(std::span<Item> items, std::string_view default_namespace) {
  const Definitions definitions = definitions_in(items);
  Identities identities(default_namespace, items.size());
  for (Item& item : items) {
    const Object& object = item.object;
    const Item* crd = definition_of(object, definitions);
    item.is_namespaced = crd != nullptr ? !crd->object.spec.defines_cluster_scoped
                                        : !is_cluster_scoped(object.group(), object.kind);
    item.identity = object.name.empty()
                        ? identities.fresh()
                        : identities.add({object.group(), object.kind, object.ns, object.name},
                                         item.is_namespaced);
  }

  // A ServiceAccount leads to its bindings even if it is not in the input, as `default` is not.
  Edges edges(identities.size());
  for (const Item& item : items) {
    for (const Reference& subject : item.object.spec.subjects) {
      const Key key = key_of(subject, item.object);
      const auto known = identities.find(key);
      const Identity account = known ? *known : identities.add(key, true);
      edges.resize(identities.size());
      edges[account].push_back({.identity = item.identity, .granted = true});
    }
  }

  for (Item& item : items) {
    for (const Reference& reference : item.object.spec.references) {
      if (const auto identity = identities.find(key_of(reference, item.object))) {
        item.uses.push_back({.identity = *identity, .optional = reference.optional});
      }
    }
    if (const Item* crd = definition_of(item.object, definitions)) {
      item.uses.push_back({.identity = crd->identity});
    }
    if (item.is_namespaced && !item.object.ns.empty() && item.object.ns != default_namespace) {
      item.home = identities.find({.kind = "Namespace", .name = item.object.ns});
    }
    edges[item.identity].insert(edges[item.identity].end(), item.uses.begin(), item.uses.end());
  }
  close_over(items, edges);
  return identities.size();
}

}  // namespace hookfilter
