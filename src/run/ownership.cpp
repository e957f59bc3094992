#include "run/ownership.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace hookfilter {

std::set<std::string> helm_managers(const Node& live) {
  const std::string helms_mark = fmt::format("f:{}", kHelmReleaseNameKey);
  std::set<std::string> names;
  for (const NodePtr& entry : live["metadata"]["managedFields"].items) {
    const std::string& name = (*entry)["manager"].text;
    const Node& annotations = (*entry)["fieldsV1"]["f:metadata"]["f:annotations"];
    if (name == "helm" || (name != kOurManager && annotations.find(helms_mark) != nullptr)) {
      names.insert(name);
    }
  }
  return names;
}

Holder holder_of(const Node& live) {
  const auto marked = [&](std::string_view ns_key, std::string_view name_key) {
    const Node& annotations = live["metadata"]["annotations"];
    return Owner{std::string(annotations[ns_key].string()),
                 std::string(annotations[name_key].string())};
  };
  if (const Owner owner = marked(kHelmReleaseNamespaceKey, kHelmReleaseNameKey); owner != Owner{}) {
    return {Holder::Tool::helm, owner};
  }
  const Owner owner = marked(kReleaseNamespaceKey, kReleaseKey);
  if (owner != Owner{} ||
      std::ranges::any_of(live["metadata"]["managedFields"].items, [](const NodePtr& entry) {
        return (*entry)["manager"].text == kOurManager;
      })) {
    return {Holder::Tool::hookfilter, owner};
  }
  return {helm_managers(live).empty() ? Holder::Tool::other : Holder::Tool::helm};
}

bool may_be_of(const Owner& owner, const Node& live) {
  const Holder holder = holder_of(live);
  return holder.is(owner) || holder.is_unrecorded_in(owner.ns) ||
         (holder.tool == Holder::Tool::helm && holder.owner == owner);
}

bool asks_to_be_kept(const Node& live) {
  return lower(trim(live["metadata"]["annotations"][kResourcePolicyKey].text)) == "keep";
}

Changes marks_of(const Owner& owner, const Object& object, bool is_namespaced) {
  Changes marks;
  if (!can_be_owned(object)) {
    return marks;
  }
  if (owner.has_record()) {
    // Some charts write Helm's marks themselves, which would disown the object at the next run.
    marks = {remove_annotation(kHelmReleaseNameKey), remove_annotation(kHelmReleaseNamespaceKey),
             set_annotation(kReleaseKey, owner.release)};
  }
  if (owner.has_record() || !is_namespaced) {
    marks.push_back(set_annotation(kReleaseNamespaceKey, owner.ns));
  }
  return marks;
}

}  // namespace hookfilter
