#include "run/crd_loss.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace hookfilter {
namespace {

/// Every resource has these, whatever its schema says.
constexpr auto kImplicitFields =
    std::to_array<std::string_view>({"apiVersion", "kind", "metadata"});

bool keeps_unknown_fields(const Node& schema) {
  return schema["x-kubernetes-preserve-unknown-fields"].is_true();
}

bool takes_any_key(const Node& schema) {
  return schema["additionalProperties"].is_mapping() || schema["additionalProperties"].is_true();
}

/// Adds the paths of the fields that `before` stores and `after` does not.
void find_lost_fields(const Node& before, const Node& after, const std::string& path,
                      std::vector<std::string>& lost) {
  const auto below = [&](std::string_view key) {
    return fmt::format("{}{}{}", path, path.empty() ? "" : ".", key);
  };
  const auto compare = [&](const Node& field, const Entry* named, std::string_view key) {
    if (named != nullptr || takes_any_key(after)) {
      find_lost_fields(field, named == nullptr ? after["additionalProperties"] : *named->value,
                       below(key), lost);
    } else if (!keeps_unknown_fields(after)) {
      lost.push_back(below(key));
    }
  };
  const bool is_resource = path.empty() || after["x-kubernetes-embedded-resource"].is_true();
  for (const Entry& field : before["properties"].entries) {
    if (const std::string& key = field.key->text; !is_resource || !holds(kImplicitFields, key)) {
      compare(*field.value, after["properties"].find(key), key);
    }
  }
  if (takes_any_key(before)) {
    compare(before["additionalProperties"], nullptr, "*");
  } else if (keeps_unknown_fields(before)) {
    compare(before, nullptr, "*");
  }
  if (before["items"].is_mapping() &&
      (after["items"].is_mapping() || !keeps_unknown_fields(after))) {
    find_lost_fields(before["items"], after["items"], path + "[]", lost);
  }
}

template <class Predicate>
const Node* version_where(const Node& crd, Predicate predicate) {
  const std::vector<NodePtr>& versions = crd["spec"]["versions"].items;
  const auto found =
      std::ranges::find_if(versions, [&](const NodePtr& one) { return predicate(*one); });
  return found == versions.end() ? nullptr : found->get();
}

bool is_storage(const Node& version) { return version["storage"].is_true(); }

void add_lost_fields(const Node& before, const Node& after, std::vector<std::string>& losses) {
  std::vector<std::string> paths;
  find_lost_fields(before["schema"]["openAPIV3Schema"], after["schema"]["openAPIV3Schema"], "",
                   paths);
  for (const std::string& path : paths) {
    if (std::string loss = fmt::format("the field {} of {}", path, before["name"].text);
        !holds(losses, loss)) {
      losses.push_back(std::move(loss));
    }
  }
}

}  // namespace

std::vector<std::string> crd_losses(const Node& live, const Node& wanted) {
  std::vector<std::string> losses;
  for (const NodePtr& version : live["spec"]["versions"].items) {
    const std::string& name = (*version)["name"].text;
    const Node* next =
        version_where(wanted, [&](const Node& one) { return one["name"].text == name; });
    const bool is_served = (*version)["served"].is_true();
    if (is_served && (next == nullptr || !(*next)["served"].is_true())) {
      losses.push_back("the version " + name);
    } else if (next != nullptr && (is_served || is_storage(*version))) {
      add_lost_fields(*version, *next, losses);
    }
  }
  // Without a webhook to convert it, a resource is simply cut to the schema of the new storage.
  const Node* stored = version_where(live, is_storage);
  const Node* storing = version_where(wanted, is_storage);
  if (stored != nullptr && storing != nullptr &&
      wanted["spec"]["conversion"]["strategy"].text != "Webhook") {
    add_lost_fields(*stored, *storing, losses);
  }
  return losses;
}

}  // namespace hookfilter
