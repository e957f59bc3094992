#include "run/release/store.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace hookfilter {

std::optional<Record> SecretStore::read(const Owner& owner, RetryPolicy time_limit) {
  const std::vector<NodePtr> found = objects_in(
      process_.run({.words = {"get", "secret", secret_name(owner.release), "--ignore-not-found",
                              "--output=json", "--namespace=" + owner.ns},
                    .time_limit = time_limit}));
  return found.empty() ? std::nullopt : std::optional(record_in(*found.front()));
}

std::string SecretStore::write(const Record& record, RetryPolicy time_limit) {
  return std::string(trim(
      process_.run({.words = {record.version.empty() ? "create" : "replace", "--validate=false",
                              "--output=jsonpath={.metadata.resourceVersion}",
                              fmt::format("--field-manager={}", kOurManager), "-f", "-"},
                    .input = as_secret(record),
                    .time_limit = time_limit})));
}

void SecretStore::erase(const Owner& owner) {
  process_.run({.words = {"delete", "secret", secret_name(owner.release), "--ignore-not-found",
                          "--wait=false", "--namespace=" + owner.ns}});
}

std::vector<NodePtr> SecretStore::secrets_in(const std::optional<std::string>& ns) {
  return objects_in(process_.run(
      {.words = {"get", "secrets", fmt::format("--field-selector=type={}", kRecordType),
                 "--output=json", ns ? "--namespace=" + *ns : "--all-namespaces"}}));
}

}  // namespace hookfilter
