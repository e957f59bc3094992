#include "generated/changes.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "manifest/compare.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// Whether `written` is `rendered`, apart from the hashes that rules add to the names of tasks.
bool is_written_form(std::string written, std::string rendered) {
  static const RE2 hash(R"(-[0-9a-f]{8}\b)", RE2::Latin1);
  if (written.size() > rendered.size()) {
    RE2::GlobalReplace(&written, hash, "");
    RE2::GlobalReplace(&rendered, hash, "");
  }
  return written == rendered;
}

std::map<std::string, std::string> all_data(const Node& root) {
  std::map<std::string, std::string> data = text_data(root);
  for (const Entry& entry : root["binaryData"].entries) {
    data[entry.key->text] = entry.value->string();
  }
  return data;
}

bool is_empty(const NodePtr& node) {
  return !node || (node->string().empty() && node->items.empty() && node->entries.empty());
}

/// Whether both sides say the same, once a hash in a task's name is set aside.
bool is_immaterial(const Difference& difference) {
  const auto& [path, old, value] = difference;
  return (is_empty(old) && is_empty(value)) ||
         (old && value && old->is_scalar() && is_written_form(old->text, value->text));
}

}  // namespace

bool has_same_data(const Node& root, const PreviousObject& previous) {
  const std::map<std::string, std::string> now = all_data(root);
  std::map<std::string, std::string> before = all_data(*previous.root);
  std::erase_if(before, [&](const auto& entry) {
    return previous.foreign_keys.contains(entry.first) && !now.contains(entry.first);
  });
  const bool is_secret = previous.object.is_secret();
  return std::ranges::equal(before, now, [&](const auto& old, const auto& entry) {
    return old == entry ||
           (!is_secret && old.first == entry.first && is_written_form(old.second, entry.second));
  });
}

bool is_updated_since(const PreviousObject& data, const PreviousObject& user) {
  return !user.written.empty() && data.written > user.written &&
         data.written > (*data.root)["metadata"]["creationTimestamp"].text;
}

bool is_contained_in(const NodePtr& root, const PreviousObject& previous) {
  return std::ranges::all_of(
      differences(previous.root, root, Absence::no_opinion), [](const Difference& difference) {
        return difference.path.starts_with("metadata.annotations[\"helm.sh/hook") ||
               difference.path == "spec.ttlSecondsAfterFinished" || is_immaterial(difference);
      });
}

bool does_same_work(const Node& root, const PreviousObject& previous) {
  const NodePtr before = child_of(*previous.root, "spec");
  const NodePtr now = child_of(root, "spec");
  const Absence absence = previous.is_live() ? Absence::no_opinion : Absence::removal;
  return std::ranges::all_of(differences(before, now, absence), [](const Difference& difference) {
    const auto& [path, old, value] = difference;
    const bool is_from_rules =
        path == "ttlSecondsAfterFinished" || (!value && path.starts_with("template.metadata"));
    return is_from_rules || is_immaterial(difference);
  });
}

}  // namespace hookfilter
