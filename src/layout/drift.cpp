#include "layout/drift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "manifest/parse.hpp"
#include "manifest/read.hpp"
#include "manifest/secret.hpp"

namespace hookfilter {
namespace {

/// By name. One name may be in several namespaces, or be that of a hook and an ordinary object.
std::multimap<std::string, Object> secrets_in(std::span<const InputFile> files) {
  std::multimap<std::string, Object> secrets;
  for (const InputFile& file : files) {
    if (!contains(file.bytes, "Secret")) {
      continue;
    }
    try {
      for (const Object& object : read_manifests(file).objects) {
        if (object.is_secret()) {
          secrets.emplace(object.name, object);
        }
      }
    } catch (const Error&) {
      continue;  // Not manifests, or edited since: there is nothing to compare with.
    }
  }
  return secrets;
}

SecretData data_of(const Object& secret) { return secret_data(*parse(secret.text).root); }

}  // namespace

std::vector<std::string> secret_drift(std::span<const InputFile> previous, const Plan& plan,
                                      const std::string& ns) {
  const std::multimap<std::string, Object> before = secrets_in(previous);
  const auto ns_of = [&](const Object& object) { return object.ns.empty() ? ns : object.ns; };
  std::vector<bool> is_written(plan.inventory->items.size(), true);
  for (const Omission& omission : plan.omitted) {
    is_written[plan.inventory->index_of(omission.item)] = false;
  }
  std::vector<std::string> warnings;
  for (const Item& item : plan.inventory->items) {
    const Object& secret = item.object;
    if (!secret.is_secret() || !is_written[plan.inventory->index_of(&item)]) {
      continue;
    }
    std::vector<std::vector<std::string>> differences;
    for (auto [next, end] = before.equal_range(secret.name); next != end; ++next) {
      const std::string old_ns = ns_of(next->second);
      if (old_ns == ns_of(secret) || old_ns.empty() || ns_of(secret).empty()) {
        differences.push_back(differing_keys(data_of(secret), data_of(next->second)));
      }
    }
    const auto keys = std::ranges::min_element(differences, {}, std::ranges::size);
    if (keys != differences.end() && !keys->empty()) {
      warnings.push_back(
          fmt::format("{} differs from the last run in {}; if the chart generates that value, "
                      "applying this rotates it, and --keep-generated would keep it",
                      secret.label(), join(*keys, ", ")));
    }
  }
  return warnings;
}

}  // namespace hookfilter
