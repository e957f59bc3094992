#include "layout/drift.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "layout/static_chart.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// By namespace and label.
using Secrets = std::map<std::pair<std::string, std::string>, SecretData>;

void collect(const std::string& path, const std::string& content, Secrets& secrets) {
  if (!contains(content, "Secret")) {
    return;
  }
  try {
    const std::string text = contains(path, "templates/") ? rendered_template(content) : content;
    for (const Object& object : read_manifests({path, text}).objects) {
      if (object.is_secret()) {
        secrets[{object.ns, object.label()}] = secret_data(*parse(object.text).root);
      }
    }
  } catch (const Error&) {
    // Not manifests, or edited since: there is nothing to compare with.
  }
}

}  // namespace

std::vector<std::string> secret_drift(const Directory& directory, const Update& update) {
  Secrets before;
  Secrets after;
  for (const FileChange& change : update.changes) {
    if (change.action == FileChange::Action::keep) {
      continue;
    }
    collect(change.path, directory.read(change.path).value_or(""), before);
    if (change.file != nullptr && change.file->holds_secrets) {
      collect(change.path, change.file->content, after);
    }
  }
  std::vector<std::string> warnings;
  for (const auto& [identity, data] : after) {
    if (const auto keys = differing_keys(data, before[identity]); !keys.empty()) {
      warnings.push_back(
          fmt::format("{} differs from the last run in {}; if the chart generates that "
                      "value, applying this rotates it",
                      identity.second, join(keys, ", ")));
    }
  }
  return warnings;
}

}  // namespace hookfilter
