#include "run/takeover.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "manifest/to_json.hpp"

namespace hookfilter {
namespace {

constexpr const char* kStringDataFields = "f:stringData";

void add_operation(Json& patch, const char* verb, const std::string& path, const Json& value = {}) {
  patch.push_back({{"op", verb}, {"path", "/metadata/" + path}});
  if (!value.is_null()) {
    patch.back()["value"] = value;
  }
}

/// Adds one set of managed fields to another. An empty mapping stands for the field itself, which
/// the key "." does beside others.
void unite(Json& fields, const Json& more) {
  if (fields.empty() != more.empty()) {
    fields["."] = Json::object();
  }
  for (const auto& [key, inner] : more.items()) {
    if (fields.contains(key)) {
      unite(fields[key], inner);
    } else {
      fields[key] = inner;
    }
  }
}

/// The server notes who wrote a Secret's `stringData`, but stores that as `data`, which is then
/// nobody's. So a key that the chart drops would stay for ever.
void claim_as_data(Json& fields) {
  if (fields.contains(kStringDataFields)) {
    const Json keys = fields[kStringDataFields];
    fields.erase(kStringDataFields);
    fields["f:data"].update(keys);
  }
}

bool is_our_apply(const Node& entry) {
  return entry["manager"].text == kOurManager && entry["operation"].text == "Apply";
}

void transfer_fields(Json& patch, const Node& live, const std::set<std::string>& givers) {
  const bool is_secret = live["apiVersion"].text == "v1" && live["kind"].text == "Secret";
  const std::vector<NodePtr>& entries = live["metadata"]["managedFields"].items;
  const auto at = [](std::size_t index, std::string_view rest = "") {
    return fmt::format("managedFields/{}{}", index, rest);
  };
  std::vector<std::size_t> merged;
  bool has_giver = false;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Node& entry = *entries[i];
    const bool is_giver = givers.contains(entry["manager"].text);
    if ((is_giver || is_our_apply(entry)) && entry["subresource"].is_null()) {
      merged.push_back(i);
      has_giver |= is_giver;
    }
  }
  if (merged.empty() || (!has_giver && !is_secret)) {
    return;
  }
  for (const std::size_t i : merged) {
    add_operation(patch, "test", at(i, "/manager"), (*entries[i])["manager"].text);
  }
  const std::size_t first = merged.front();
  add_operation(patch, "replace", at(first, "/manager"), kOurManager);
  add_operation(patch, "replace", at(first, "/operation"), "Apply");
  if (merged.size() == 1 && !is_secret) {
    return;
  }
  Json fields = json_of((*entries[first])["fieldsV1"]);
  std::for_each(merged.rbegin(), merged.rend() - 1, [&](std::size_t i) {
    unite(fields, json_of((*entries[i])["fieldsV1"]));
    add_operation(patch, "remove", at(i));
  });
  if (is_secret) {
    claim_as_data(fields);
  }
  add_operation(patch, "replace", at(first, "/fieldsV1"), fields);
}

}  // namespace

std::string takeover_patch(const Object& object, const Node& live, const Owner& owner,
                           const std::set<std::string>& helm) {
  const Node& annotations = live["metadata"]["annotations"];
  const auto at = [](std::string_view key) { return "annotations/" + replace_all(key, "/", "~1"); };
  Json patch = Json::array();
  transfer_fields(patch, live, helm);
  for (const std::string_view key : {kHelmReleaseNameKey, kHelmReleaseNamespaceKey, kReleaseKey}) {
    if (annotations.find(key) != nullptr) {
      add_operation(patch, "remove", at(key));
    }
  }
  if (can_be_owned(object)) {
    if (annotations.is_null()) {
      add_operation(patch, "add", "annotations", Json::object());
    }
    add_operation(patch, "add", at(kReleaseNamespaceKey), owner.ns);
    if (owner.has_record()) {
      add_operation(patch, "add", at(kReleaseKey), owner.release);
    }
  }
  return patch.dump();
}

std::string client_side_patch(const Node& live) {
  std::set<std::string> givers;
  for (const NodePtr& entry : live["metadata"]["managedFields"].items) {
    const Node& annotations = (*entry)["fieldsV1"]["f:metadata"]["f:annotations"];
    if ((*entry)["operation"].text == "Update" &&
        annotations.find(fmt::format("f:{}", kLastAppliedKey)) != nullptr) {
      givers.insert((*entry)["manager"].text);
    }
  }
  if (givers.empty()) {
    return "";
  }
  Json patch = Json::array();
  transfer_fields(patch, live, givers);
  return patch.dump();
}

std::string claim_patch(const Node& live, std::span<const Path> paths) {
  const std::vector<NodePtr>& entries = live["metadata"]["managedFields"].items;
  const auto ours =
      std::ranges::find_if(entries, [](const NodePtr& entry) { return is_our_apply(*entry); });
  if (ours == entries.end()) {
    return "";
  }
  Json fields = json_of((**ours)["fieldsV1"]);
  for (const Path& path : paths) {
    Json* field = &fields;
    for (const std::string& key : path) {
      field = &(*field)["f:" + key];
    }
    *field = Json::object();
  }
  const std::string entry = fmt::format("managedFields/{}", ours - entries.begin());
  Json patch = Json::array();
  add_operation(patch, "test", entry + "/manager", kOurManager);
  add_operation(patch, "replace", entry + "/fieldsV1", fields);
  return patch.dump();
}

}  // namespace hookfilter
