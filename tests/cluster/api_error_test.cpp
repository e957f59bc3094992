#include "cluster/api_error.hpp"

#include <doctest/doctest.h>

namespace hookfilter {

TEST_CASE("an error goes by its code, reason and causes, and never by its message") {
  using Want = ApiError::Reason;
  struct Case {
    int code;
    std::string fields;
    Want want;
  };
  for (const Case& c : std::initializer_list<Case>{
           {422, R"("details": {"causes": [{"field": "spec", "message": "x"}]})", Want::invalid},
           {422, R"("details": {"causes": [{"message": "a policy"}]})", Want::denied},
           {403, R"("reason": "Forbidden", "details": {"kind": "roles"})", Want::forbidden},
           {403, R"("reason": "Forbidden")", Want::denied},
           {404, R"("details": {"kind": "jobs", "name": "a"})", Want::not_found},
           {404, R"("details": {"kind": "namespaces", "name": "a"})", Want::no_namespace},
           {404, R"("details": {})", Want::unknown_kind},
           {409, R"("details": {"causes": [{"reason": "FieldManagerConflict"}]})", Want::conflict},
           {409, R"("reason": "Conflict")", Want::stale},
           {429, R"("reason": "TooManyRequests")", Want::throttled},
           {500, R"("reason": "InternalError")", Want::internal},
           {500, R"("code": 500)", Want::malformed},
       }) {
    CAPTURE(c.fields);
    const std::string start =
        R"({"kind": "Status", "message": "failed calling webhook: field is immutable", )";
    CHECK(api_error(c.code, start + c.fields + "}").reason == c.want);
  }
  CHECK(api_error(500, "dial tcp: connection refused").reason == Want::unreachable);
}

}  // namespace hookfilter
