#include "targets/flux/fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "manifest/change.hpp"
#include "manifest/parse.hpp"
#include "targets/flux/handover.hpp"

namespace hookfilter {
namespace {

using Field = std::pair<std::string_view, std::string_view>;

/// With another value for these, the waves would lose their objects or their order.
constexpr auto kFixedFields = std::to_array<Field>(
    {{"metadata", "name"}, {"metadata", "namespace"}, {"spec", "path"}, {"spec", "wait"}});

/// These follow from the plan or from other options, so an old value is no setting of the user's.
constexpr auto kDerivedFields = std::to_array<std::string_view>(
    {"name", "namespace", "sourceRef", "path", "prune", "wait", "force", "healthChecks",
     "healthCheckExprs", "targetNamespace", "dependsOn"});

constexpr auto kSections = std::to_array<std::string_view>({"metadata", "spec"});

/// The Kustomizations outside `chain` that `link` depends on.
std::set<std::string> outer_dependencies(const Node& link,
                                         const std::map<std::string, NodePtr>& chain) {
  std::set<std::string> names;
  for (const NodePtr& dependency : link["spec"]["dependsOn"].items) {
    if (const std::string& name = (*dependency)["name"].text; !chain.contains(name)) {
      names.insert(name);
    }
  }
  return names;
}

std::map<std::string, NodePtr> by_name(std::span<const NodePtr> links) {
  std::map<std::string, NodePtr> chain;
  for (const NodePtr& link : links) {
    chain.try_emplace((*link)["metadata"]["name"].text, link);
  }
  return chain;
}

/// Whether both are entries of `healthCheckExprs` for one kind, which would stall Flux.
bool judge_one_kind(const Node& a, const Node& b) {
  const auto group = [](const Node& entry) {
    const std::string_view version = entry["apiVersion"].string();
    return version.substr(0, version.find('/') + 1);
  };
  return a.find("current") != nullptr && b.find("current") != nullptr &&
         a["kind"].text == b["kind"].text && group(a) == group(b);
}

}  // namespace

NodePtr parse_flux_fields(std::string_view text) {
  NodePtr fields = parse(text).root;
  const auto is_section = [](const Entry& entry) {
    return holds(kSections, entry.key->text) && entry.value->is_mapping();
  };
  if (!fields->is_mapping() || !std::ranges::all_of(fields->entries, is_section)) {
    throw Error("expected a mapping of `metadata` and `spec`, such as {spec: {timeout: 20m}}");
  }
  for (const auto& [section, key] : kFixedFields) {
    if ((*fields)[section].find(key) != nullptr) {
      throw Error(fmt::format(
          "{}.{} cannot be set, because the chain of Kustomizations rests on it", section, key));
    }
  }
  for (const std::string_view key : {"dependsOn", "healthChecks", "healthCheckExprs"}) {
    const Entry* entry = (*fields)["spec"].find(key);
    if (entry != nullptr && !entry->value->is_sequence()) {
      throw Error(fmt::format("spec.{} must be a list, which is added to each wave's own", key));
    }
  }
  return fields;
}

NodePtr with_flux_fields(const NodePtr& link, const NodePtr& fields) {
  if (link && link->is_sequence() && fields->is_sequence()) {
    std::vector<NodePtr> items = link->items;
    for (const NodePtr& item : fields->items) {
      std::erase_if(items, [&](const NodePtr& old) { return judge_one_kind(*old, *item); });
      items.push_back(item);
    }
    return yaml::sequence(std::move(items));
  }
  if (!fields->is_mapping()) {
    return fields->is_null() ? nullptr : fields;
  }
  NodePtr merged = link && link->is_mapping() ? link : yaml::mapping({});
  for (const Entry& entry : fields->entries) {
    const NodePtr old = child_of(*merged, entry.key->text);
    if (const NodePtr value = with_flux_fields(old, entry.value); value != old) {
      merged = with_child(*merged, entry.key->text, value);
    }
  }
  return merged;
}

std::optional<std::string> lost_flux_fields(std::span<const NodePtr> old_links,
                                            std::span<const NodePtr> links,
                                            std::span<const NodePtr> fields) {
  const std::map<std::string, NodePtr> old_chain = by_name(old_links);
  const std::map<std::string, NodePtr> chain = by_name(links);
  std::set<std::string> lost;
  for (const auto& [name, old] : old_chain) {
    const auto found = chain.find(name);
    if (found == chain.end()) {
      continue;
    }
    const Node& link = *found->second;
    for (const std::string_view section : kSections) {
      for (const Entry& entry : (*old)[section].entries) {
        const std::string& key = entry.key->text;
        const auto speaks_of_it = [&](const NodePtr& given) {
          return (*given)[section].find(key) != nullptr;
        };
        if (!holds(kDerivedFields, key) && std::ranges::none_of(fields, speaks_of_it) &&
            canonical(*entry.value) != canonical(link[section][key])) {
          lost.insert(fmt::format("{}.{}", section, key));
        }
      }
    }
    if (!std::ranges::includes(outer_dependencies(link, chain),
                               outer_dependencies(*old, old_chain))) {
      lost.insert("spec.dependsOn");
    }
  }
  if (lost.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "{} had its own {}, which this run overwrites; --kustomization keeps such fields",
      kFluxChainName, some_of(std::vector(lost.begin(), lost.end()), 8));
}

}  // namespace hookfilter
