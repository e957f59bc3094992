#include "run/release/store.hpp"

#include <fmt/format.h>

#include <tuple>

namespace hookfilter {
namespace {

Address address_of(const Owner& owner) {
  return {core_resource("Secret", "secrets"), owner.ns, secret_name(owner.release)};
}

}  // namespace

std::optional<Record> SecretStore::read(const Owner& owner, TimeLimit time_limit) {
  const Answer answer = cluster_.ask({.address = address_of(owner)}, {time_limit});
  return answer.is_absent()
             ? std::nullopt
             : std::optional(record_in(*object_in(answer, "read " + place_of(owner))));
}

std::string SecretStore::write(const Record& record, TimeLimit time_limit) {
  const Answer answer =
      cluster_.ask({record.version.empty() ? ApiRequest::Verb::create : ApiRequest::Verb::replace,
                    address_of(record.owner), as_secret(record)},
                   {time_limit});
  return (*object_in(answer, "write " + place_of(record.owner)))["metadata"]["resourceVersion"]
      .text;
}

void SecretStore::erase(const Owner& owner) {
  if (const Answer answer = cluster_.ask({ApiRequest::Verb::remove, address_of(owner)});
      !answer.is_absent()) {
    std::ignore = object_in(answer, "delete " + place_of(owner));
  }
}

std::vector<NodePtr> SecretStore::secrets_in(const std::string& ns) {
  const Answer answer =
      cluster_.ask({.verb = ApiRequest::Verb::list,
                    .address = address_of({ns}),
                    .parameters = {{"fieldSelector", fmt::format("type={}", kRecordType)}}});
  return object_in(answer, "list the records")->items;
}

bool SecretStore::has_helm_release(const Owner& owner) {
  const Answer answer = cluster_.ask(
      {.verb = ApiRequest::Verb::list,
       .address = address_of(owner),
       .parameters = {{"labelSelector", "owner=helm,status=deployed,name=" + owner.release}}});
  return answer.object && !answer.object->items.empty();
}

}  // namespace hookfilter
