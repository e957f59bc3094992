#include "layout/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "layout/static_chart.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// By name. One name may be in several namespaces, or be that of a hook and an ordinary object.
using Secrets = std::multimap<std::string, Object>;

void collect(const Object& object, Secrets& secrets) {
  if (object.is_secret()) {
    secrets.emplace(object.name, object);
  }
}

void collect(InputFile file, Secrets& secrets) {
  if (!contains(file.bytes, "Secret")) {
    return;
  }
  try {
    for (const Object& object : read_manifests(std::move(file)).objects) {
      collect(object, secrets);
    }
  } catch (const Error&) {
    // Not manifests, or edited since: there is nothing to compare with.
  }
}

SecretData data_of(const Object& secret) { return secret_data(*parse(secret.text).root); }

std::vector<std::string> drift_between(const Secrets& before, const Secrets& after,
                                       std::string_view ns) {
  std::set<std::string> warnings;  // One Secret can be in several bundles.
  for (const auto& [name, secret] : after) {
    std::vector<std::vector<std::string>> differences;
    for (auto [next, end] = before.equal_range(name); next != end; ++next) {
      if (may_share_namespace(secret, next->second, ns)) {
        differences.push_back(differing_keys(data_of(secret), data_of(next->second)));
      }
    }
    const auto keys = std::ranges::min_element(differences, {}, std::ranges::size);
    if (keys != differences.end() && !keys->empty()) {
      warnings.insert(
          fmt::format("{} differs from the last run in {}; if the chart generates that value, "
                      "applying this rotates it, and --keep-generated would keep it",
                      secret.label(), join(*keys, ", ")));
    }
  }
  return {warnings.begin(), warnings.end()};
}

}  // namespace

std::vector<std::string> secret_drift(InputFile previous, std::span<const Output> outputs,
                                      std::string_view ns) {
  Secrets before;
  Secrets after;
  collect(std::move(previous), before);
  for (const Output& output : outputs) {
    collect(output.step->object(), after);
  }
  return drift_between(before, after, ns);
}

std::vector<std::string> secret_drift(const Directory& directory, const Update& update,
                                      std::string_view ns) {
  Secrets before;
  Secrets after;
  for (const auto& [path, action, file] : update.changes) {
    if (action == FileChange::Action::keep) {
      continue;
    }
    collect({path, manifests_of(path, directory.read(path).value_or(""))}, before);
    if (file != nullptr && file->holds_secrets) {
      collect({path, manifests_of(path, file->content)}, after);
    }
  }
  return drift_between(before, after, ns);
}

}  // namespace hookfilter
